#include "engine/vmm/host_cpu.h"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/files.h"
#include "base/text.h"
#include "engine/jail/devices.h"

namespace blastcell::vmm {
namespace {

constexpr std::string_view kTscFeature = "tsc_khz=";
constexpr std::string_view kModelFeature = "model=";
constexpr std::string_view kKernelFeature = "kernel=";

struct Reading {
  Deadline time;
  uint64_t ticks = 0;
};

// The best of a few, since the scheduler may step in between the two clocks.
Reading ReadBothClocks() {
  Reading best;
  uint64_t narrowest = UINT64_MAX;
  for (int n = 0; n < 16; ++n) {
    const uint64_t before = __builtin_ia32_rdtsc();
    const Deadline time = Now();
    const uint64_t width = __builtin_ia32_rdtsc() - before;
    if (width < narrowest) best = {time, before + width / 2};
    narrowest = std::min(narrowest, width);
  }
  return best;
}

std::string CpuInfo(const std::string& all, std::string_view key) {
  for (const std::string& line : Split(all.substr(0, all.find("\n\n")), '\n')) {
    const size_t colon = line.find(':');
    if (Trim(line.substr(0, colon)) == key) return std::string(Trim(line.substr(colon + 1)));
  }
  return "";
}

}  // namespace

uint64_t TscKilohertz() {
  static const uint64_t rate = [] {
    const Reading first = ReadBothClocks();
    std::this_thread::sleep_for(10ms);
    const Reading last = ReadBothClocks();
    const std::chrono::duration<double, std::milli> elapsed = last.time - first.time;
    return static_cast<uint64_t>(static_cast<double>(last.ticks - first.ticks) / elapsed.count());
  }();
  return rate;
}

std::vector<std::string> CpuFeatures(bool with_kvm) {
  if (!with_kvm) return {Cat(kTscFeature, TscKilohertz())};
  const std::string all = ReadFile("/proc/cpuinfo").value_or("");
  // Some of Intel's generations differ only in their stepping.
  std::vector<std::string> features = {CpuInfo(all, "vendor_id"),
                                       Cat(kModelFeature, CpuInfo(all, "cpu family"), ".",
                                           CpuInfo(all, "model"), ".", CpuInfo(all, "stepping"))};
  // Instruction sets and register state. The other flags change with the host's kernel.
  for (const std::string& flag : Split(CpuInfo(all, "flags"), ' ')) {
    for (const char* family :
         {"sse",   "ssse", "avx",    "amx",        "bmi",      "fma", "xsave",  "aes",
          "vaes",  "sha",  "pclmul", "vpclmul",    "gfni",     "adx", "rdrand", "rdseed",
          "rdpid", "f16c", "movbe",  "popcnt",     "fsgsbase", "pku", "pcid",   "invpcid",
          "smep",  "smap", "la57",   "clflushopt", "clwb"}) {
      if (flag.starts_with(family)) features.push_back(flag);
    }
  }
  return features;
}

std::string KernelSeriesFeature() {
  utsname names{};
  uname(&names);
  const std::string_view release = names.release;
  return Cat(kKernelFeature,
             release.substr(0, release.find_first_not_of("0123456789", release.find('.') + 1)));
}

Status CheckCpuFeatures(const std::vector<std::string>& needed,
                        const std::vector<std::string>& offered) {
  std::vector<std::string> missing;
  for (const std::string& feature : needed) {
    if (feature.starts_with(kTscFeature)) {
      const int64_t theirs = ParseInteger(feature.substr(kTscFeature.size())).value_or(0);
      const auto ours = static_cast<int64_t>(TscKilohertz());
      if (theirs < ours - ours / 100 || theirs > ours + ours / 100) {
        return Fail(Fault::kConflict, "its clock counts on a processor of ", theirs / 1000,
                    " MHz, and this one has ", ours / 1000, " MHz");
      }
    } else if (std::ranges::find(offered, feature) == offered.end()) {
      for (const auto& [key, what] : {std::pair{kModelFeature, "a processor of model "},
                                      {kKernelFeature, "a host with Linux "}}) {
        if (!feature.starts_with(key)) continue;
        const auto ours = std::ranges::find_if(
            offered, [key](const std::string& one) { return one.starts_with(key); });
        return Fail(Fault::kConflict, "it needs ", what, Printable(feature.substr(key.size())),
                    ours == offered.end() ? "" : ", and not " + ours->substr(key.size()));
      }
      missing.push_back(feature);
    }
  }
  if (missing.empty()) return {};
  return Fail(Fault::kConflict, "this processor lacks ", Printable(Join(missing, ", ")));
}

Status CheckKvmAccess() {
  const Status opens = jail::CheckDevice("/dev/kvm");
  if (opens) return {};
  return Fail(Fault::kLab, opens.error().message, "; ",
              jail::InContainer()  ? jail::DeviceOption("/dev/kvm")
              : Exists("/dev/kvm") ? "run `sudo usermod -aG kvm $USER` and log in again"
                                   : "turn on virtualisation in the firmware, or nested "
                                     "virtualisation in the hypervisor");
}

}  // namespace blastcell::vmm
