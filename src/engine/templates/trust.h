#pragma once
#include "engine/sandbox/sandbox.h"
#include "engine/templates/shell.h"

// Makes a guest's TLS clients trust `certificate`, that of this lab's authority.
namespace blastcell::templates {

Status TrustLab(const std::string& certificate, sandbox::Sandbox& guest,
                const Watcher& watcher);  // On Debian.
// On any root that trusts `earlier`, the authority of another lab. It needs no shell.
Status ReplaceTrust(const std::string& certificate, sandbox::Sandbox& guest,
                    const std::string& earlier);

// The same for a guest of an imported snapshot, which knows best whom it trusts.
Status AdoptTrust(const std::string& certificate, sandbox::Sandbox& guest);

}  // namespace blastcell::templates
