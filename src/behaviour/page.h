#pragma once
#include "model/behaviour.h"
#include "report/html.h"

namespace blastcell::behaviour {

// The sections for signatures, processes, files, refusals and sockets. URLs and `hosts` are
// defanged in the signatures' evidence.
report::Html BehaviourSections(const model::Behaviour& behaviour,
                               const std::vector<std::string>& hosts = {});

}  // namespace blastcell::behaviour
