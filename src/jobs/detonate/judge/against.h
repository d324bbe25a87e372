#pragma once
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// Takes from `report` the signatures and indicators that the `earlier` release has too. Those of
// high severity stay, since harm is no less for being old.
void KeepOnlyNews(Report& report, const Report& earlier);

}  // namespace blastcell::detonate
