#include "firmware/standin.h"

#include <algorithm>

#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "templates/initrd.h"
#include "templates/inputs.h"

namespace blastcell::firmware {
namespace {

struct Target {
  std::string_view arch, endian, name, board;
};
constexpr Target kTargets[] = {{"mips", "little", "mipsel", "malta"},
                               {"arm", "little", "arm", "virt"}};
constexpr uint32_t kMemoryMb = 256;  // All that a Malta board can map directly.

// The folder that make-PART.sh fills from `inputs`, which are relative to libexec/firmware.
Expected<Path> Cached(const std::string& part, const std::string& target,
                      const std::vector<std::string>& inputs, const Progress& progress) {
  const Path home = Libexec("firmware");
  std::string hashes;
  for (const std::string& input : inputs) hashes += TRY(templates::HashTree(home / input));
  const Path cache = CacheFolder() / "standins";
  const Path folder = cache / Cat(part, "-", target, "-", Sha256(hashes).substr(0, 16));
  if (Exists(folder)) return folder;
  progress(Cat("making the stand-in ", part, " for ", target, " (once)"));
  TRY(MakeFolders(cache));
  const Fd lock = TRY(LockFile(cache / Cat(part, "-", target, ".lock")));
  if (Exists(folder)) return folder;
  const Path drafts = cache / Cat(part, "-", target, ".drafts");
  RemoveTree(drafts);
  TRY(MakeFolders(drafts));
  TempFolder draft = TRY(TempFolder::Create(drafts));
  // The script inherits the lock, so that it has ended before anyone clears its folder.
  const auto made =
      RunTool({.argv = {"bash", home / Cat("standin/make-", part, ".sh"), target, draft.path()},
               .fds = {-1, -1, -1, lock.get()}},
              After(3h), [&](std::string_view line) { progress(Cat("  ", line)); });
  if (!made) return Within(Cat("cannot make the stand-in ", part), made.error());
  TRY(draft.MoveTo(folder));
  return folder;
}

}  // namespace

Expected<StandIn> StandIn::Fetch(const std::string& arch, const std::string& endian,
                                 const Progress& progress) {
  const auto* target = std::ranges::find_if(
      kTargets, [&](const Target& one) { return one.arch == arch && one.endian == endian; });
  if (target == std::end(kTargets)) {
    if (arch.empty()) return Fail(Fault::kBadInput, "the image has no ELF program to run");
    return Fail(Fault::kBadInput, "there is no stand-in kernel for ", Printable(endian), "-endian ",
                Printable(arch));
  }
  const std::string name(target->name);
  const std::vector<std::string> recipe = {"standin/modules"};
  const std::vector<std::string> sources = {"sources", "standin/make-system.sh", "standin/nvram.c",
                                            "standin/no_tracer.cc"};
  const Path kernel = TRY(Cached("kernel", name, recipe, progress));
  const Path system = TRY(Cached("system", name, sources, progress));
  const std::string release = TRY(ReadFile(kernel / "release"));
  return StandIn{{name, std::string(target->board), 1, kMemoryMb},
                 release,
                 kernel / "kernel",
                 kernel / "modules",
                 system};
}

Expected<std::string> StandIn::Initrd() const {
  const std::string agent = TRY(ReadFile(system / "agent"));
  return templates::MakeInitrd(agent, TRY(templates::ReadModules(modules)));
}

Expected<sandbox::SandboxPtr> StandIn::Boot(sandbox::Lab& lab, sandbox::Options options) const {
  const TempFolder folder = TRY(TempFolder::Create(lab.scratch()));
  const std::string initrd = TRY(Initrd());
  TRY(WriteFile(folder.path() / "initrd", initrd));
  sandbox::Lineage lineage = {.template_name = "firmware-" + machine.arch,
                              .generation = system.filename(),
                              .machine = machine,
                              .kernel_release = release};
  lineage.kernel = TRY(lab.snapshots().AddFile(kernel));
  lineage.initrd = TRY(lab.snapshots().AddFile(folder.path() / "initrd"));
  const auto disk = TRY(image::Image::FromRaw(system / "disk", lab.snapshots().layer_folder()));
  return lab.Boot(lineage, disk, std::move(options));
}

}  // namespace blastcell::firmware
