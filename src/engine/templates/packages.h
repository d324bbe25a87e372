#pragma once
#include "engine/templates/shell.h"

namespace blastcell::templates {

// Downloads Debian's packages of these names on the host, and installs them in the guest. A name
// that Debian lacks is kBadInput. Errors begin with `where`.
Status InstallPackages(sandbox::Sandbox& guest, const std::vector<std::string>& names,
                       const std::string& where, Millis timeout, const Watcher& watcher);

}  // namespace blastcell::templates
