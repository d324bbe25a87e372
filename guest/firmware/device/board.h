#pragma once
#include <array>
#include <map>
#include <optional>
#include <variant>

#include "guest/firmware/device/calls.h"
#include "guest/firmware/device/inside.h"

// The board stands in for the device's hardware. It is a process beside the device, to which
// seccomp passes each open, ioctl and mount, so it works on any kernel and for static programs.
namespace blastcell::device {

inline constexpr char kWantsFile[] = "/run/wants";  // A Survey that has only `wants`.

struct Request {
  pid_t pid = 0;
  std::array<uint64_t, 6> arguments{};
};

// What the caller gets: the kernel's own answer, a result (negative for an errno), or a file.
struct PassOn {};
using Reply = std::variant<PassOn, int, Fd>;

// board.cc: serves until it is killed. Tells `ready` once it listens.
Status ServeBoard(const Plan& plan, const Fd& ready);

// trap.cc: a process connects while it is outside the device's root, and joins just before it
// starts a program. Without a board, these do nothing.
Fd ConnectToBoard();
Status JoinBoard(const Fd& board, const Calls& calls);
Expected<Fd> ListenForPrograms();

// flash.cc: the partitions, and the filesystems on them. Each returns nothing for what is not its.
class Flash {
 public:
  explicit Flash(const Plan& plan) : plan_(plan) {}
  std::optional<Reply> Open(const std::string& path, int flags);
  [[nodiscard]] std::optional<Reply> Control(const Request& request, const std::string& file) const;
  std::optional<Reply> Mount(const Request& request);

 private:
  [[nodiscard]] std::optional<int> PartitionAt(const std::string& path) const;
  [[nodiscard]] uint32_t SizeOf(int partition) const;
  Path FolderFor(const std::string& source, const std::string& type);

  const Plan& plan_;
  Notes notes_;
  std::map<std::string, Path> mounted_;  // By source.
  bool opened_ = false;
};

// hardware.cc: devices, files of /proc and interfaces. It records what is missing.
class Hardware {
 public:
  explicit Hardware(const Plan& plan);
  Reply Open(pid_t pid, const std::string& path, int flags);
  Reply Control(const Request& request, const std::string& file);

 private:
  Reply OpenDevice(pid_t pid, const std::string& path, int flags);
  Reply OpenProc(pid_t pid, const std::string& path, int flags);
  Reply ControlInterface(const Request& request);
  bool Record(Want::Kind kind, const std::string& name, pid_t pid, bool supplied);

  const Plan& plan_;
  std::vector<Want> wants_;
};

// Opens one of the board's files for a caller, who cannot truncate it.
Reply OpenModel(const Path& file, int flags);

}  // namespace blastcell::device
