#pragma once
#include "base/expected.h"
#include "guest/firmware/device/inside.h"
#include "protocol/device.h"

namespace blastcell::device {

// extract.cc: unpacks the unpacker's own archive, from `archive`, into kRoot.
Status Extract(int archive);

// repairs.cc: makes up for what the real board would provide. The caller is within kRoot.
Status Repair(const Plan& plan, const Notes& notes);
std::string NvramFile(std::string key);

// start.cc: returns once the device's init has been started.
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

// syscalls.cc: `list` is a plan's `syscalls`.
// Follows `pid` and its descendants until all have ended. Tells `ready` once it does.
Status RecordSyscalls(pid_t pid, const std::string& list, const Fd& ready);
Status OfferSyscalls(const std::string& list);  // By the process that is being followed.

// survey.cc
Survey Look(bool closely);
std::vector<Listener> Listeners(bool with_processes);

// crashes.cc: processes that a signal has killed, from the kernel's log.
class CrashLog {
 public:
  explicit CrashLog(bool from_now);
  std::vector<Crash> Read();

 private:
  Fd log_;
};

// step.cc
Expected<Answer> Perform(const Step& step);
Expected<Fd> Connect(const Step& step, Deadline deadline);  // kConflict if it is refused.

// forward.cc: returns once a background process listens.
Status Forward(const Step& step);

}  // namespace blastcell::device
