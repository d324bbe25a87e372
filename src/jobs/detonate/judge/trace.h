#pragma once
#include "behaviour/activity.h"
#include "model/traffic.h"

// How far a trace is to be believed.
namespace blastcell::detonate {

// To sort its answers, the resolver connects a datagram socket to each, and sends nothing.
void DropResolverProbes(behaviour::Activity& activity, const model::Traffic& network);
bool LoadedKernelModule(const behaviour::Activity& activity);  // Which can blind the tracer.

}  // namespace blastcell::detonate
