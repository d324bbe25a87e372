#pragma once
#include <functional>
#include <string>

#include "engine/sandbox/guest.h"
#include "engine/sandbox/lag_monitor.h"
#include "jobs/triage/judge/attempt_evidence.h"

namespace blastcell::triage {

// One run of a command.
struct Transcript {
  static constexpr size_t kCap = 1 << 20;  // For each of the three texts.
  sandbox::Ending ending;
  std::string output;  // The end of standard output and standard error, as they arrived.
  std::string errors;  // The end of standard error.
  std::string log;     // Printable, each line with its time and stream.
};

// Is given each piece of output, and whether it is from standard error.
using OnOutput = std::function<void(std::string_view bytes, bool is_error)>;

CommandEnd EndOf(const Transcript& transcript);

// How many times its timeout a command may last on a slow host.
inline constexpr int kMaxStretch = 8;

// Runs `command` to its end. `check` is asked four times a second, and its error ends the run.
// Its timeout leaves out the time that `monitor` finds lost, and kBusy says that the host took too
// much to make up for. What had arrived stays in `transcript`, whatever the result.
Status Transcribe(sandbox::Sandbox& guest, sandbox::Command command, const OnOutput& on_output,
                  sandbox::LagMonitor& monitor, const std::function<Status()>& check,
                  Transcript& transcript);

}  // namespace blastcell::triage
