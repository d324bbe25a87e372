#pragma once
#include "jobs/firmware/settings.h"
#include "jobs/firmware/unpack_result.h"
#include "jobs/job.h"

namespace blastcell::firmware {

inline constexpr char kLabTemplate[] = "firmware-lab";
inline constexpr char kUnblobTemplate[] = "firmware-unblob";
inline constexpr char kBoardFile[] = "board.tar";  // In the job's `work`, if it boots.

// Unpacks `image` in a guest with no network, adds what it holds to the report, and writes the
// archives and the listings to `output`. If there is no root filesystem, or the job is asked to
// end, there are no hints, and the report says why.
Expected<std::optional<Hints>> Unpack(jobs::Context& context, const Settings& settings,
                                      const Path& image, const Path& output, Report& report);

}  // namespace blastcell::firmware
