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

// A name's last word is its tier. Assemblyline sends Linux programs only to a machine whose name
// has "ub", and "x64" or "x86".
inline constexpr const char* kMachines[] = {"linux_x64_fast", "linux_x64_deep", "linux_x64_auto",
                                            "ub_x64_fast", "ub_x86_fast"};
std::string TierOfMachine(const std::string& machine);

// Detonates one of the form's files, and returns the task's number.
Expected<int64_t> CreateTask(Services& services, Call& call, const api::Form& form,
                             const api::Form::Entry& file);
// A task whose job has been deleted is gone too.
Expected<Task> FindTask(Services& services, const std::string& number);
Expected<std::vector<Task>> ListTasks(Services& services, const store::Query& query);
Status DeleteTask(Services& services, const Task& task);

}  // namespace blastcell::cape
