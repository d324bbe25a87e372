#pragma once
#include "jobs/kind.h"

namespace blastcell::api {

// Every kind of job: one for each file in server/api/kinds, and the replay of those.
const jobs::Kinds& AllKinds();

}  // namespace blastcell::api
