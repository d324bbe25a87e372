#pragma once
#include "base/expected.h"
#include "guest/firmware/device/inside.h"
#include "guest/firmware/device/messages.h"

namespace blastcell::device {

// extract.cc: unpacks the unpacker's own archive, from `archive`, into kRoot.
Status Extract(int archive);

// repairs.cc: makes up for what the real board would provide. The caller is within kRoot.
Status Repair(const Plan& plan, std::string_view shim, const Notes& notes);
std::string NvramFile(std::string key);

// start.cc: returns once the device's init has been started.
Status Start(const Plan& plan);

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
