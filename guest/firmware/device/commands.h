#pragma once
#include "base/expected.h"
#include "guest/firmware/device/inside.h"
#include "protocol/device.h"

namespace blastcell::device {

// extract.cc: unpacks one of the unpacker's own archives into `folder`.
Status Extract(int archive, const char* folder);

// repairs.cc: makes up for what the real board would provide. The caller is within kRoot.
Status Repair(const Plan& plan, const Notes& notes);
std::string NvramFile(std::string key);

// start.cc: returns once the device's init has been started.
inline constexpr char kEndedFile[] = "/run/ended";  // Is there once that init has ended.
inline constexpr char kRebooted[] = "rebooted";     // Its content, if that was why.
Status Start(const Plan& plan);

// program.cc: process 1 of a device that has only one program to run, or none.
class Minder {
 public:
  Minder();  // Before the change of root.
  [[noreturn]] void Run(const std::vector<std::string>& program) const;

 private:
  Fd output_;
  Fd ending_;
};
void LookAtProgram(Survey& survey, bool closely);

// syscalls.cc: follows `pid` and its descendants until all have ended. Tells `ready` once it does.
Status RecordSyscalls(pid_t pid, const Fd& ready);

// processes.cc
std::vector<Process> Processes();
std::string PlaceOf(const std::string& pid);  // Of a process that is dumping core.

// survey.cc
Survey Look(bool closely);
std::vector<Listener> Listeners(bool with_processes, std::initializer_list<const char*> tables = {
                                                         "tcp", "tcp6", "udp", "udp6"});

// words.cc
Words WordsFor(const Listener& port);

// crashes.cc: processes that a signal has killed, from the kernel's log.
Status WatchForCrashes();
Status LogCrash(const std::string& pid);  // The kernel calls for this.
class CrashLog {
 public:
  explicit CrashLog(bool from_now);
  std::vector<Crash> Read();

 private:
  Fd log_;
};

// step.cc
Expected<Answer> Perform(const Step& step);

// toolbox.cc: our own BusyBox, strace and gdbserver.
inline constexpr char kToolbox[] = "/toolbox";
inline constexpr char kToolboxInside[] = "/.lab";
void InstallApplets();  // The caller is within the device's root.
// Runs a user's command in the device, and returns its status.
Expected<int> Exec(const std::string& folder, std::vector<std::string> argv);

}  // namespace blastcell::device
