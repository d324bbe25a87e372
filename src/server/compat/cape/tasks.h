#pragma once
#include <functional>
#include <string>
#include <vector>

#include "server/api/services.h"

// CAPEv2's tasks: a number and a few remembered fields for a detonation job.
namespace blastcell::cape {

using api::Call;
using api::Services;

inline constexpr const char* kMachines[] = {"linux_x64_fast", "linux_x64_deep", "linux_x64_auto"};

// `field` gives a member of the submitted form. Returns the task's number.
Expected<int64_t> CreateTask(Services& services, Call& call, const std::string& name,
                             std::string_view sample,
                             const std::function<std::string(const char*)>& field);
// Tasks as /apiv2/tasks/view gives them, with the id of each one's job in `job`. A task whose job
// has been deleted is gone too.
Expected<Json> FindTask(Services& services, const std::string& number);
Expected<std::vector<Json>> ListTasks(Services& services, const store::Query& query);
Status DeleteTask(Services& services, const Json& task);

}  // namespace blastcell::cape
