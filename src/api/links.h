#pragma once
#include "sandbox/sandbox.h"

// What the routes about networks and databases share.
namespace blastcell::api {

// kConflict in hibernation.
Expected<std::shared_ptr<network::Link>> LinkOf(const sandbox::Sandbox& box);
// Lets one guest reach another under a host name.
Status Connect(const sandbox::Sandbox& from, const std::string& name,
               const sandbox::SandboxPtr& to);

}  // namespace blastcell::api
