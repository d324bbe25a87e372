#pragma once
#include "model/behaviour.h"
#include "report/html.h"

namespace blastcell::behaviour {

// The process tree as a drawing, with a bar for each process's life and a mark for each match.
report::Html ProcessGraph(const model::Behaviour& behaviour);
// Processes, files, traffic and matches in order of time.
report::Html Timeline(const model::Behaviour& behaviour);

}  // namespace blastcell::behaviour
