#pragma once
#include <csignal>

// A guest may have an init system. The agent boots it as process 1, and makes room when root sends
// it kHandOverSignal.
namespace blastcell::guest {

inline constexpr int kHandOverSignal = SIGUSR1;

// Forks. Process 1 becomes the template's /usr/lib/startup/init, and the call returns in the child,
// which cannot wait for the earlier children. Does nothing if there is no such program.
void HandOverToInit();
// In a child of the agent: gives up what HandOverToInit has given to the agent alone.
void ShedProtection();

}  // namespace blastcell::guest
