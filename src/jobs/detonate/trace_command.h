#pragma once
#include "base/json_fwd.h"
#include "engine/sandbox/sandbox.h"

namespace blastcell::detonate {

// Runs a command under the tracer in a sandbox that the caller has, and records the services that
// already run there too. Returns these members of a detonation report, all from the trace alone:
// `status`, `problems`, `run`, `processes`, `files`, `sockets`, `refusals` and `signatures`.
Expected<Json> TraceCommand(sandbox::Sandbox& guest, sandbox::Command command, Millis timeout);

}  // namespace blastcell::detonate
