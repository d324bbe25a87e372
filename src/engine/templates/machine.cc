#include "engine/templates/machine.h"

#include <fcntl.h>

#include "base/install.h"
#include "base/text.h"
#include "engine/templates/base.h"
#include "engine/templates/downloads.h"
#include "engine/templates/inputs.h"

namespace blastcell::templates {
namespace {

using sandbox::Sandbox;

constexpr char kWork[] = "/.template";
constexpr uint64_t kMaxKernelBytes = 1 << 30;
constexpr size_t kMaxBootModules = 64;

// Runs one of our tools in the guest, on a file of the user's.
Status RunToolOn(Sandbox& guest, const Recipe& recipe, std::string_view tool, const Line& file,
                 const std::string& args, const Watcher& watcher) {
  const Path source = TRY(FindInput(recipe.folder, file));
  if (std::filesystem::is_directory(source)) return Mistake(file.where, "is a folder, not a file");
  TRY(CopyIn(guest, Libexec("template-tools") / tool, Cat(kWork, "/tool")));
  const Status copied = CopyIn(guest, source, Cat(kWork, "/input"));
  if (!copied) return Within(file.where, copied.error());
  TRY(RunLine(guest, {Cat("exec ", kWork, "/tool ", kWork, "/input ", args), file.where},
              recipe.timeout, watcher));
  return {};
}

// Brings `files` and the modules in boot/ from the guest's work folder to `folder`.
Status FetchBootFiles(Sandbox& guest, const Path& folder,
                      std::vector<std::pair<std::string, uint64_t>> files) {
  const auto listed = TRY(sandbox::ListFolder(guest, Cat(kWork, "/boot")));
  if (listed.size() > kMaxBootModules) return Fail(Fault::kBadInput, "too many boot modules");
  for (const sandbox::FileInfo& module : listed) {
    if (module.name.find('/') != std::string::npos || !module.name.ends_with(".ko")) continue;
    files.emplace_back("boot/" + module.name, 16 << 20);
  }
  TRY(MakeFolders(folder / "boot"));
  for (const auto& [name, limit] : files) {
    const Fd file = TRY(OpenFile(folder / name, O_WRONLY | O_CREAT | O_TRUNC));
    TRY(sandbox::GetFile(guest, Cat(kWork, "/", name), SinkTo(file.get()), limit));
  }
  return {};
}

// Puts the kernel's modules on the guest's disk, and the kernel in the lineage.
Status InstallKernel(const BuildContext& context, Sandbox& guest, const Recipe& recipe,
                     sandbox::Lineage& lineage, const Watcher& watcher) {
  const TempFolder scratch = TRY(TempFolder::Create(context.scratch));
  Path kernel = scratch.path();
  if (recipe.HasKernelFile()) {
    TRY(RunToolOn(guest, recipe, "unpack-kernel", recipe.kernel, kWork, watcher));
    TRY(FetchBootFiles(guest, kernel, {{"vmlinux", kMaxKernelBytes}, {"release", 64}}));
  } else {
    const auto cached = DebianKernel(recipe.kernel.text, watcher.progress);
    if (!cached) return Within(recipe.kernel.where, cached.error());
    kernel = *cached;
    TRY(CopyIn(guest, kernel / "modules.tar", Cat(kWork, "/modules.tar")));
  }
  const std::string script = Cat("cd ", kWork, "; [ ! -f modules.tar ] || tar -C /lib/modules ",
                                 "-xf modules.tar; cd /; rm -r ", kWork);
  TRY(RunLine(guest, {script, recipe.kernel.where}, recipe.timeout, watcher));

  const std::string release = Printable(TRY(ReadFile(kernel / "release")));
  const Modules modules = TRY(ReadModules(kernel / "boot"));
  // A bare rebuild of the parent's release goes on using the parent's modules.
  if (!modules.empty() || release != lineage.kernel_release) {
    lineage.initrd = TRY(AddInitrd(context, modules));
  }
  lineage.kernel = TRY(context.snapshots.AddFile(kernel / "vmlinux"));
  lineage.kernel_release = release;
  return {};
}

// Gives the lineage an initrd with the drivers of the q35 board, from the modules on the guest's
// disk.
Status InstallDrivers(const BuildContext& context, Sandbox& guest, const Recipe& recipe,
                      sandbox::Lineage& lineage, const Watcher& watcher) {
  constexpr char kCollect[] = R"(count=10
    wanted="virtio_pci virtio_console ahci sd_mod e1000e xhci_pci crc32c_generic ext4 binfmt_misc"
    modprobe -C /dev/null -S "$release" -a --show-depends $wanted >list
    while read -r verb module _; do
      name=${module##*/} && name=${name%.ko*}.ko
      [ "$verb" = insmod ] && [ "$name" != crc32c-intel.ko ] && [ ! -e "$name" ] || continue
      case $module in *.xz) xz -dc ;; *.zst) zstd -dc ;; *) cat ;; esac <"$module" >"boot/$count-$name"
      : >"$name" && count=$((count + 1))
    done <list)";
  const std::string where = Cat(recipe.parent.where, ": finding the drivers of the board q35");
  const std::string script = Cat("mkdir -p ", kWork, "/boot; cd ", kWork,
                                 "; release=", ShellQuote(lineage.kernel_release), "\n", kCollect);
  TRY(RunLine(guest, {script, where}, recipe.timeout, watcher));
  const TempFolder scratch = TRY(TempFolder::Create(context.scratch));
  TRY(FetchBootFiles(guest, scratch.path(), {}));
  TRY(sandbox::RemovePath(guest, kWork));
  const Modules modules = TRY(ReadModules(scratch.path() / "boot"));
  lineage.initrd = TRY(AddInitrd(context, modules));
  return {};
}

}  // namespace

sandbox::Options BuildOptions(const Watcher& watcher) {
  return {.ttl = 72h,
          .metadata = {{"purpose", "template build"}},
          // A made-up answer must never pass for a download.
          .network = {.mode = "none", .inspect_allowed = false},
          .patience = 10min,
          .progress = watcher.progress};
}

Expected<sandbox::ScopedSandbox> Restore(sandbox::Lab& lab, const Stage& stage,
                                         sandbox::Options options) {
  sandbox::SandboxPtr guest = TRY(lab.Create(stage.snapshot, std::move(options)));
  return sandbox::ScopedSandbox(lab, std::move(guest));
}

Expected<Draft> ColdBoot(sandbox::Lab& lab, const sandbox::Lineage& lineage,
                         const image::Image& disk, const Stage& stage, const Watcher& watcher) {
  sandbox::SandboxPtr booted = TRY(lab.Boot(lineage, disk, BuildOptions(watcher)));
  Draft draft{sandbox::ScopedSandbox(lab, std::move(booted))};
  if (stage.debian) {
    // Warmth is a matter of speed alone, so a template may have removed these programs.
    TRY(sandbox::RunCommand(*draft.guest, sandbox::Shell(Join(WarmUpCommands(), "\n"), 10min)));
  }
  for (const Service& service : stage.services) TRY(StartService(*draft.guest, service, watcher));
  return draft;
}

Expected<Draft> Refit(const BuildContext& context, const Recipe& recipe, const Stage& stage,
                      const Watcher& watcher) {
  sandbox::Lineage lineage = stage.snapshot->lineage;
  image::Image disk = stage.snapshot->disk;
  if (recipe.cpus != 0) lineage.machine.cpus = recipe.cpus;
  if (recipe.memory_mb != 0) lineage.machine.memory_mb = recipe.memory_mb;
  if (!recipe.board.empty()) lineage.machine.board = recipe.board;
  const bool is_q35 = lineage.machine.board == "q35";
  if (recipe.kernel || !recipe.board.empty()) {
    const sandbox::ScopedSandbox guest = TRY(Restore(context.lab, stage, BuildOptions(watcher)));
    if (recipe.kernel) TRY(InstallKernel(context, *guest, recipe, lineage, watcher));
    if (is_q35) TRY(InstallDrivers(context, *guest, recipe, lineage, watcher));
    TRY(sandbox::FlushDisk(*guest, 10min));
    disk = TRY(guest->FreezeDisk());
  }
  const bool grows = (recipe.disk_mb << 20) > disk.size();
  if (grows) disk = image::Image(recipe.disk_mb << 20, disk.layers());

  auto draft = ColdBoot(context.lab, lineage, disk, stage, watcher);
  if (!draft && recipe.kernel) return Within(recipe.kernel.where, draft.error());
  if (draft && grows) {
    const char* resize = is_q35 ? "resize2fs /dev/sda" : "resize2fs /dev/vda";
    TRY(RunLine(*draft->guest, {resize, recipe.disk_where}, recipe.timeout, watcher));
  }
  return draft;
}

Expected<Draft> UnpackArchive(sandbox::Lab& lab, const Recipe& recipe, Stage& stage,
                              const Watcher& watcher) {
  constexpr char kEnvFile[] = "/run/image.env";
  image::Image disk;
  sandbox::Lineage lineage = stage.snapshot->lineage;
  {
    sandbox::ScopedSandbox guest = TRY(Restore(lab, stage, BuildOptions(watcher)));
    const std::string args =
        Cat(recipe.is_image ? "image " : "rootfs ",
            ShellQuote(recipe.into.empty() ? "/" : recipe.into), " ", kEnvFile);
    TRY(CopyIn(*guest, Libexec("blastcell-run-as"), Cat(kWork, "/run-as")));
    TRY(RunToolOn(*guest, recipe, "unpack_archive.py", recipe.archive, args, watcher));
    if (!recipe.into.empty()) return Draft{std::move(guest)};
    lineage.env = Split(TRY(sandbox::GetSmallFile(*guest, kEnvFile, 64 << 10)), '\0');
    std::erase_if(lineage.env, [](const auto& entry) { return entry.find('=') == entry.npos; });
    TRY(sandbox::FlushDisk(*guest, 10min));
    disk = TRY(guest->FreezeDisk());
  }
  stage.debian = false;
  stage.services.clear();
  Draft draft = TRY(ColdBoot(lab, lineage, disk, stage, watcher));
  // A root without a shell has to do without.
  if (recipe.is_image)
    TRY(sandbox::RunCommand(*draft.guest,
                            {.argv = {Cat(kImageFolder, "/prepare")}, .timeout_ms = 300'000}));
  return draft;
}

}  // namespace blastcell::templates
