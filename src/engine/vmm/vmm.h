#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/image/writable_image.h"
#include "engine/jail/jail.h"
#include "engine/vmm/machine.h"

namespace blastcell::vmm {

// What a VM is plugged into. The descriptors are borrowed for the call.
struct Hardware {
  Machine machine;
  std::shared_ptr<image::WritableImage> disk;  // Null, or of size 0, for none.
  int tap = -1;                                // -1 for no network device.
  int network_namespace = -1;
  int console = -1;   // A stream socket.
  Path layer_folder;  // Where Freeze stores pages.
  int coverage = -1;  // A file for the counters of protocol/coverage.h. Only an emulator has them.
};

inline bool HasDisk(const Hardware& hardware) { return hardware.disk && hardware.disk->size() > 0; }

struct Kernel {
  Path image;
  Path initrd;  // May be empty.
  std::string arguments;
};

// A panic resets the machine at once, which ends the VMM. Warnings reach the console.
inline constexpr char kCommonKernelArguments[] = "panic=-1 loglevel=5 cryptomgr.notests";

// A VM's own state, which is all but its disk.
struct Frozen {
  image::Image memory;
  std::string devices;
};
inline constexpr size_t kMaxDeviceState = 64 << 20;

// Owns one jailed VMM process. Only `jail` and `CauseOfDeath` may be called beside another method.
class Vm {
 public:
  virtual ~Vm() = default;
  // Gives an empty VM its content, and sets it running. A state that the VMM rejects may show only
  // later, as its death.
  virtual Status Restore(const Frozen& state) = 0;
  // These two take a restored VM back to that state, and leave it paused. It keeps the code that it
  // has translated. After Reset it has stopped, and its disk may be changed. Rewind gives it a new
  // console, a new stream to its agent, and a new TAP device unless that is -1. After a failure it
  // is of no more use.
  virtual Status Reset() { return Fail(Fault::kConflict, "this back end cannot rewind"); }
  virtual Status Rewind(int /*console*/, int /*tap*/) { return Reset(); }
  virtual Status Pause() = 0;
  virtual Status Resume() = 0;
  // Of a paused VM. Stores only pages that differ from the restored ones.
  virtual Expected<Frozen> Freeze() = 0;
  // The physical addresses that are left to devices, and that the memory's image therefore skips.
  [[nodiscard]] virtual std::vector<image::Gap> memory_gaps() const = 0;
  // The byte stream to the agent of a running VM. Ask again after each Resume: the answer is a new
  // stream if the old one broke, and no descriptor if it did not.
  virtual Expected<Fd> ConnectAgent(Deadline deadline) = 0;

  [[nodiscard]] virtual const jail::Jail& jail() const = 0;
  [[nodiscard]] virtual std::vector<pid_t> pids() const { return jail().pids(); }  // The VMM first.
  // What went wrong on the host's side, once the process has ended. Empty if the guest stopped it.
  virtual std::string CauseOfDeath() = 0;
};

struct Identity {
  std::string name;  // "qemu-tcg", "qemu-kvm" or "firecracker".
  std::string version;
  bool hardware_isolation = false;
  std::vector<std::string> cpu_features;  // What a guest may come to rely on.
  bool opens_tap = false;  // Whether it opens the TAP device by name, in place of taking `tap`.
  bool rewinds = false;    // Whether Vm::Rewind is worth a try.
};

// One kind of VMM. Thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual const Identity& identity() const = 0;
  // With a kernel, boots it. Without one, returns an empty VM that waits for Restore.
  virtual Expected<std::unique_ptr<Vm>> Start(const Hardware& hardware,
                                              const std::optional<Kernel>& kernel) = 0;
};

// Fails, with the fix, if the back end is not installed. Says nothing of whether it works here.
Expected<std::unique_ptr<Backend>> OpenQemu(bool with_kvm);
// `configured` is the program's path, or empty for the one on PATH.
Expected<std::unique_ptr<Backend>> OpenFirecracker(const std::string& configured);

Status CheckRewind();  // Whether the installed emulator has all that a rewind needs.

inline constexpr char kAdvisedFirecracker[] = "1.16.1";  // Its makers support no earlier one.
Expected<Path> FindFirecracker(const std::string& configured);
Expected<std::string> FirecrackerVersion(const Path& program);  // Refuses known faulty releases.

// kBadInput for a machine that no back end has.
Status Validate(const Machine& machine);

}  // namespace blastcell::vmm
