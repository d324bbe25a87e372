#pragma once
#include <string>
#include <vector>

#include "server/api/multipart.h"
#include "server/api/services.h"
#include "server/compat/cape/task.h"

// CAPEv2's tasks: a number and a few remembered fields for a detonation job.
namespace blastcell::cape {

using api::Call;
using api::Services;

// One for each tier, which is the name's last word.
inline constexpr const char* kMachines[] = {"linux_x64_fast", "linux_x64_deep", "linux_x64_auto"};
std::string TierOfMachine(const std::string& machine);

// Detonates the form's `file`, and returns the task's number.
Expected<int64_t> CreateTask(Services& services, Call& call, const api::Form& form);
// A task whose job has been deleted is gone too.
Expected<Task> FindTask(Services& services, const std::string& number);
Expected<std::vector<Task>> ListTasks(Services& services, const store::Query& query);
Status DeleteTask(Services& services, const Task& task);

}  // namespace blastcell::cape
