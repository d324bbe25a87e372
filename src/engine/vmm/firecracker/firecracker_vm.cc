#include "engine/vmm/firecracker/firecracker_vm.h"

#include "base/json.h"
#include "engine/network/internet.h"
#include "engine/vmm/exit_reason.h"
#include "engine/vmm/firecracker/sockets.h"
#include "engine/vmm/guest_disk.h"

namespace blastcell::vmm {
namespace {

constexpr char kKernelArguments[] =
    "console=ttyS0 reboot=k pci=off i8042.noaux i8042.nomux i8042.dumbkbd";
enum : int { kFolderFd = 3, kNamespaceFd };

jail::Spec JailSpec(const Path& program, const Hardware& hardware,
                    const std::optional<Kernel>& kernel) {
  const Machine& machine = hardware.machine;
  jail::Spec spec{
      .program = program,
      // Only its log has its causes of death, and that would go to the guest's console.
      .args = {"--api-sock", kApiSocket, "--level", "Error", "--log-path", "/vm/log"},
      .files = {{"/dev/kvm", "/dev/kvm"}},
      .limits = {.memory_bytes = (uint64_t{machine.memory_mb} + 256) << 20,
                 .file_bytes = uint64_t{1} << 40,  // Our files bound their own size.
                 .cpus = machine.cpus + 1,
                 .tasks = machine.cpus + 8},
      .system_calls = {"ioctl", "socket", "bind", "listen", "accept4", "connect", "memfd_create"},
      .mounts = {{kFolderFd, "/vm"}},
      .copy_program = true};
  if (hardware.network_namespace >= 0) {
    spec.network_namespace = kNamespaceFd;
    spec.files.push_back({"/dev/net/tun", "/dev/net/tun"});
  }
  if (kernel) spec.files.push_back({kernel->image, "/kernel"});
  if (kernel && !kernel->initrd.empty()) spec.files.push_back({kernel->initrd, "/initrd"});
  return spec;
}

// A line of its log begins "TIME [INSTANCE:THREAD] ".
std::string_view WithoutHeading(std::string_view line) {
  const size_t end = line.find("] ");
  return end == std::string_view::npos ? line : line.substr(end + 2);
}

int SeccompFilters(const Path& task) {
  constexpr std::string_view kLabel = "Seccomp_filters:";
  const std::string status = ReadFile(task / "status").value_or("");
  const size_t at = status.find(kLabel);
  return at == std::string::npos ? 0 : std::atoi(&status[at + kLabel.size()]);
}

// A build for glibc, or a debug one, silently has no filter of its own.
Status CheckOwnFilter(const jail::Jail& jail) {
  const int inherited = SeccompFilters(Cat("/proc/", jail.pids()[1]));
  std::error_code gone;
  for (const auto& task :
       std::filesystem::directory_iterator(Cat("/proc/", jail.pid(), "/task"), gone)) {
    if (SeccompFilters(task) >= inherited + 2) return {};
  }
  return Fail(Fault::kLab,
              "this build of Firecracker has no seccomp filter; use an official release");
}

// Shared with the file server, where a write to the disk may still be under way when the VM goes.
struct JailedProcess {
  ExitReason exit_reason;
  std::optional<jail::Jail> jail;
};

class FirecrackerVm final : public Vm {
 public:
  ~FirecrackerVm() override {
    if (!process_->jail) return;
    process_->jail->Kill();
    (void)process_->jail->Wait(After(60s));
  }

  Status Start(const Path& program, FileServer& files, const Hardware& hardware,
               const std::optional<Kernel>& kernel) {
    memory_ = std::make_shared<image::WritableImage>(
        image::Image(uint64_t{hardware.machine.memory_mb} << 20), hardware.layer_folder);
    folder_ = files.NewFolder();
    folder_->Add("state", state_);
    folder_->Add("log", ServeLog([process = process_](std::string_view line) {
                   process->exit_reason.Logged(WithoutHeading(line));
                 }));
    folder_->Add("changes", ServeWritable(memory_, &image::WritableImage::Write));
    if (HasDisk(hardware)) {
      folder_->Add("disk",
                   ServeWritable(hardware.disk, [process = process_](auto& disk, uint64_t offset,
                                                                     std::string_view bytes) {
                     Status written = WriteForGuest(disk, offset, bytes);
                     if (!written) process->exit_reason.DiskFailed(written.error(), *process->jail);
                     return written;
                   }));
    }
    const Fd mount = TRY(folder_->Mount());
    const Fd errors = TRY(process_->exit_reason.Open());
    process_->jail.emplace(TRY(jail::Jail::Start(
        JailSpec(program, hardware, kernel),
        {-1, hardware.console, errors.get(), mount.get(), hardware.network_namespace})));
    return Explained([&]() -> Status {
      api_ = TRY(FirecrackerApi::Connect(jail()));
      // Any answer shows that its API thread is up, and so behind its filter.
      TRY(api_.Call("PUT", "/logger", R"({"level":"Error"})"));
      TRY(CheckOwnFilter(jail()));
      return kernel ? Boot(hardware, *kernel) : Status();
    }());
  }

  Status Restore(const Frozen& state) override {
    memory_->Reset(state.memory);
    folder_->Add("memory", ServeMemory(state.memory));
    TRY(state_->Write(0, state.devices));
    return Explained(api_.Call("PUT", "/snapshot/load", R"({"snapshot_path":"/vm/state",
        "mem_backend":{"backend_type":"File","backend_path":"/vm/memory"},
        "track_dirty_pages":true,"resume_vm":true})"));
  }

  Status Pause() override { return Explained(api_.Call("PATCH", "/vm", R"({"state":"Paused"})")); }

  Status Resume() override {
    // In 1.16.1, vsock stays deaf after a pause with no snapshot in it.
    if (!reset_vsock_) (void)Save();
    saved_ = reset_vsock_ = false;
    return Explained(api_.Call("PATCH", "/vm", R"({"state":"Resumed"})"));
  }

  Expected<Frozen> Freeze() override {
    if (!saved_) TRY(Explained(Save()));
    image::Image memory = TRY(memory_->Freeze());
    return Frozen{std::move(memory), state_->bytes()};
  }

  // MMIO32_MEM_START and MMIO64_MEM_START of its x86_64/layout.rs, with their sizes.
  [[nodiscard]] std::vector<image::Gap> memory_gaps() const override {
    constexpr uint64_t kGiB = 1 << 30;
    return {{3 * kGiB, 4 * kGiB}, {256 * kGiB, 512 * kGiB}};
  }

  Expected<Fd> ConnectAgent(Deadline deadline) override { return DialAgent(jail(), deadline); }

  [[nodiscard]] const jail::Jail& jail() const override { return *process_->jail; }

  std::string CauseOfDeath() override {
    return process_->exit_reason.Explain("Firecracker", jail());
  }

 private:
  Status Boot(const Hardware& hardware, const Kernel& kernel) {
    const Machine& machine = hardware.machine;
    const auto put = [this](const char* path, const Json& body) {
      return api_.Call("PUT", path, Dump(body));
    };
    TRY(put("/machine-config", {{"vcpu_count", machine.cpus},
                                {"mem_size_mib", machine.memory_mb},
                                {"track_dirty_pages", true}}));
    TRY(put("/boot-source", {{"kernel_image_path", "/kernel"},
                             {"initrd_path", kernel.initrd.empty() ? Json() : Json("/initrd")},
                             {"boot_args", Cat(kKernelArguments, " ", kCommonKernelArguments, " ",
                                               kernel.arguments)}}));
    if (HasDisk(hardware)) {
      TRY(put("/drives/disk", {{"drive_id", "disk"},
                               {"path_on_host", "/vm/disk"},
                               {"is_root_device", false},
                               {"is_read_only", false}}));
    }
    if (hardware.network_namespace >= 0) {
      TRY(put("/network-interfaces/wire", {{"iface_id", "wire"},
                                           {"host_dev_name", network::kTapName},
                                           {"guest_mac", network::kGuestMac}}));
    }
    if (machine.agent) TRY(put("/vsock", {{"guest_cid", 3}, {"uds_path", kVsockSocket}}));
    return put("/actions", {{"action_type", "InstanceStart"}});
  }

  // Firecracker writes the pages changed since the last time straight onto our image of its memory.
  Status Save() {
    reset_vsock_ = true;  // It does that first, whatever fails later.
    TRY(api_.Call("PUT", "/snapshot/create", R"({"snapshot_type":"Diff",
        "snapshot_path":"/vm/state","mem_file_path":"/vm/changes"})"));
    saved_ = true;
    return {};
  }

  Status Explained(Status status) {
    return process_->exit_reason.Explain("Firecracker", jail(), std::move(status));
  }

  std::unique_ptr<FileServer::Folder> folder_;
  std::shared_ptr<JailedProcess> process_ = std::make_shared<JailedProcess>();
  std::shared_ptr<image::WritableImage> memory_;
  std::shared_ptr<ServedBytes> state_ = std::make_shared<ServedBytes>(kMaxDeviceState);
  FirecrackerApi api_;
  bool saved_ = false;  // Both since the last Pause.
  bool reset_vsock_ = false;
};

}  // namespace

Expected<std::unique_ptr<Vm>> StartFirecracker(const Path& program, FileServer& files,
                                               const Hardware& hardware,
                                               const std::optional<Kernel>& kernel) {
  auto vm = std::make_unique<FirecrackerVm>();
  TRY(vm->Start(program, files, hardware, kernel));
  return vm;
}

}  // namespace blastcell::vmm
