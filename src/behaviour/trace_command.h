#pragma once
#include "engine/sandbox/sandbox.h"
#include "model/behaviour.h"

namespace blastcell::behaviour {

// Runs a command under the tracer in a sandbox that the caller has, and records the services that
// already run there too. All of the result comes from the trace alone.
Expected<model::TracedCommand> TraceCommand(sandbox::Sandbox& guest, sandbox::Command command,
                                            Millis timeout);

}  // namespace blastcell::behaviour
