#pragma once
#include "engine/sandbox/lab.h"
#include "engine/templates/shell.h"

// Makes a guest's TLS clients trust this lab's certificate authority.
namespace blastcell::templates {

Status TrustLab(sandbox::Lab& lab, sandbox::Sandbox& guest, const Watcher& watcher);  // On Debian.
// On any root that trusts `earlier`, the authority of another lab. It needs no shell.
Status ReplaceTrust(sandbox::Lab& lab, sandbox::Sandbox& guest, const std::string& earlier);

// The same for a guest of an imported snapshot, which knows best whom it trusts.
Status AdoptTrust(sandbox::Lab& lab, sandbox::Sandbox& guest);

}  // namespace blastcell::templates
