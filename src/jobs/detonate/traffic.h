#pragma once
#include "model/traffic.h"

// One record of the traffic of several guests.
namespace blastcell::detonate {

// Puts the entries from before a fork in front, marked `before_fork`.
void PrependTraffic(model::Traffic& traffic, const model::Traffic& earlier);
// Adds the entries of a second boot, marked `after_reboot`.
void AppendTraffic(model::Traffic& traffic, const model::Traffic& later);

}  // namespace blastcell::detonate
