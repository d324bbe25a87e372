#include "server/api/job_walk.h"

#include <algorithm>

#include "base/json.h"

namespace blastcell::api {

Status WalkJobs(jobs::Runner& runner, const std::function<bool(Json& record)>& visit) {
  constexpr int64_t kPage = 500;
  for (store::Query page{.newest_first = true, .limit = kPage};; page.offset += kPage) {
    std::vector<Json> records = TRY(runner.List(page));
    if (!std::ranges::all_of(records, visit) || std::ssize(records) < kPage) return {};
  }
}

}  // namespace blastcell::api
