#include "jobs/firmware/judge/repairs.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

using WantKind = device::Want::Kind;

constexpr char kDoNothing[] = "#!/bin/sh\nexit 0\n";
constexpr uint32_t kTimesInALoop = 256;
constexpr size_t kMaxDiagnoses = 5;

bool IsHardware(const device::Want& want) {
  // The firmware makes these itself, and asks about them before it has.
  static const RE2 kVirtual(
      R"((br|ppp|vlan|tun|tap|sit|imq|ifb|gre|bond|6in4|6rd|ip6|ipsec|lo|pptp|l2tp).*|.*\..*)");
  // A program that finds such a file believes that the kernel has what is behind it.
  static const RE2 kFeature(R"(/proc/(sys|net/(ip6?_|nf_|arp_|vlan/|pppoe)|modules|irq|bus).*)");
  if (want.supplied || ValidUtf8(want.name) != want.name) return false;
  switch (want.kind) {
    case WantKind::kDevice:
      return want.name.starts_with("/dev/");
    case WantKind::kProc:
      return want.name.starts_with("/proc/") && !RE2::FullMatch(want.name, kFeature);
    case WantKind::kInterface:
      return IsInterfaceName(want.name) && !RE2::FullMatch(want.name, kVirtual);
    default:
      return ParseIoctl(want.name).has_value();
  }
}

std::vector<std::string> Missing(const device::Survey& survey, WantKind kind) {
  std::vector<std::string> names;
  for (const device::Want& want : survey.wants) {
    if (want.kind == kind && IsHardware(want)) names.push_back(want.name);
  }
  return names;
}

// A console's login is meant to wait for ever.
bool HoldsUp(const device::Process& process) {
  static const RE2 kLogin(R"(-?(a|hu|m)?sh|a?getty|(su)?login|init)");
  return !process.awaited_by.empty() && !RE2::FullMatch(process.name, kLogin);
}

bool CanBeSkipped(const device::Process& process) {
  return HoldsUp(process) && process.program.starts_with('/') && !process.name.ends_with("sleep");
}

template <typename T>
void AddOnce(std::vector<T>& list, const T& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

}  // namespace

bool IsHeldUp(const device::Survey& survey) {
  return std::ranges::any_of(survey.processes, CanBeSkipped);
}

std::vector<Repair> RepairsInOrder(const device::Survey& survey) {
  std::vector<Repair> order(std::begin(kRepairs), std::end(kRepairs));
  constexpr Repair kByWant[] = {Repair::kDevices, Repair::kProc, Repair::kInterfaces,
                                Repair::kIoctls};
  std::ranges::stable_partition(order, [&](Repair kind) {
    if (kind == Repair::kSkipProgram) return IsHeldUp(survey);
    return std::ranges::any_of(survey.wants, [&](const device::Want& want) {
      return want.times >= kTimesInALoop && IsHardware(want) &&
             kByWant[static_cast<size_t>(want.kind) % std::size(kByWant)] == kind;
    });
  });
  return order;
}

Shims WithRepair(Shims shims, Repair kind, const device::Survey& survey,
                 const std::string& web_server) {
  device::Models& models = shims.models;
  const auto each = [&](WantKind wanted, const auto& add) {
    std::ranges::for_each(Missing(survey, wanted), add);
  };
  switch (kind) {
    case Repair::kDevices:
      each(WantKind::kDevice, [&](const auto& path) { AddOnce(models.devices, path); });
      break;
    case Repair::kProc:
      each(WantKind::kProc, [&](const auto& path) { AddOnce(models.proc, {path, "0\n"}); });
      break;
    case Repair::kInterfaces:
      each(WantKind::kInterface, [&](const auto& name) { AddOnce(models.interfaces, name); });
      break;
    case Repair::kIoctls:
      each(WantKind::kIoctl,
           [&](const auto& name) { AddOnce(models.ioctls, ParseIoctl(name).value_or(0)); });
      break;
    case Repair::kNoDefaults:  // They may switch on a feature whose hardware is missing.
      if (survey.nvram_used && !survey.crashes.empty()) shims.nvram_defaults = false;
      break;
    case Repair::kUnsetNvram:
      shims.unset_nvram_is_null = shims.unset_nvram_is_null || !survey.unknown_nvram.empty();
      break;
    case Repair::kSkipProgram:
      for (const device::Process& process : survey.processes) {
        if (CanBeSkipped(process) && process.program != web_server &&
            std::ranges::count(shims.files, process.program, &device::Pair::name) == 0) {
          shims.files.push_back({process.program, kDoNothing});
        }
      }
  }
  return shims;
}

Shims WithoutRepair(Shims shims, Repair kind, const Shims& original) {
  if (kind == Repair::kDevices) shims.models.devices = original.models.devices;
  if (kind == Repair::kProc) shims.models.proc = original.models.proc;
  if (kind == Repair::kInterfaces) shims.models.interfaces = original.models.interfaces;
  if (kind == Repair::kIoctls) shims.models.ioctls = original.models.ioctls;
  if (kind == Repair::kNoDefaults) shims.nvram_defaults = original.nvram_defaults;
  if (kind == Repair::kUnsetNvram) shims.unset_nvram_is_null = original.unset_nvram_is_null;
  if (kind == Repair::kSkipProgram) shims.files = original.files;
  return shims;
}

std::vector<Intervention> InterventionsFor(const Shims& shims) {
  std::vector<Intervention> all;
  const auto add = [&](const char* id, const char* what, const auto& list, const auto& name_of) {
    std::vector<std::string> names;
    std::ranges::transform(list, std::back_inserter(names), name_of);
    if (!names.empty()) all.push_back({id, Cat(what, Join(names, " "))});
  };
  const device::Models& models = shims.models;
  add("shim_device", "these accept every call: ", models.devices, std::identity());
  add("shim_proc", "supplied ", models.proc, &device::Pair::name);
  add("shim_interface", "added ", models.interfaces, std::identity());
  add("shim_ioctl", "these succeed on any interface: ", models.ioctls, FormatIoctl);
  return all;
}

std::vector<std::string> Diagnose(const device::Survey& survey) {
  std::vector<std::string> sentences;
  for (const device::Process& process : survey.processes) {
    if (!HoldsUp(process) || sentences.size() == kMaxDiagnoses) continue;
    sentences.push_back(Cat(process.awaited_by, " waits for ", process.name, ", which is ",
                            process.call.empty() ? "running" : "in " + process.call));
  }
  std::vector<std::string> missing;
  for (const device::Want& want : survey.wants) {
    const char* kind = want.kind == WantKind::kIoctl ? "ioctl " : "";
    if (IsHardware(want)) missing.push_back(Cat(kind, want.name, " (", want.process, ")"));
  }
  if (!missing.empty()) sentences.push_back("it looked in vain for " + Join(missing, ", "));
  for (std::string& sentence : sentences) sentence = report::Shorten(Printable(sentence), 600);
  return sentences;
}

}  // namespace blastcell::firmware
