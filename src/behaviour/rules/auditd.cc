#include "behaviour/rules/auditd.h"

#include <algorithm>

#include "base/text.h"
#include "behaviour/program.h"
#include "behaviour/rules/detection.h"

namespace blastcell::behaviour {
namespace {

constexpr std::array<std::string_view, 16> kArgumentFields = {
    "a0", "a1", "a2",  "a3",  "a4",  "a5",  "a6",  "a7",
    "a8", "a9", "a10", "a11", "a12", "a13", "a14", "a15"};

constexpr auto kRecordTypes = std::to_array<std::string_view>({"EXECVE", "SYSCALL", "PATH"});
// Those that are traced whatever their result.
constexpr auto kAuditedCalls = std::to_array<std::string_view>(
    {"execve", "execveat", "mknod", "mknodat", "mount", "memfd_create", "reboot", "init_module",
     "finit_module", "delete_module", "kexec_load"});

// `calls` are the names that the trace does not tell apart.
void EmitSyscallRecord(Fact fact, const Process* process, Words calls, const FactHandler& handle) {
  if (process == nullptr) return;
  fact.fields = {{"type", "SYSCALL"},
                 {"exe", process->exe},
                 {"comm", std::string(ShortName(process->invoked))},
                 {"uid", Cat(process->uid)},
                 {"euid", Cat(process->euid)}};
  for (const std::string_view call : calls) {
    fact.fields.emplace_back("SYSCALL", call);
    fact.fields.emplace_back("syscall", call);
  }
  handle(fact);
}

void EmitProgramRecords(const Process& process, const FactHandler& handle) {
  Fact fact{kAuditCategory, process.id, process.start_ms, "ran " + Join(process.argv, " ")};
  EmitSyscallRecord(fact, &process, {"execve", "execveat"}, handle);
  fact.fields = {{"type", "EXECVE"}};
  // Those past the last field have no name, and match only keywords.
  for (size_t i = 0; const std::string& word : process.argv) {
    fact.fields.emplace_back(i < kArgumentFields.size() ? kArgumentFields.at(i) : "", word);
    ++i;
  }
  handle(fact);
}

// auditd logs only the paths that it is told to watch, and its rules expect a watch for changes.
void EmitFileRecords(const FileEvent& event, const Process* process, const FactHandler& handle) {
  using enum FileEvent::Op;
  if (event.op == kRead) return;
  Fact fact{kAuditCategory, event.process, event.time_ms, Describe(event)};
  if (event.op == kMknod) EmitSyscallRecord(fact, process, {"mknod", "mknodat"}, handle);
  const bool modifies = event.op == kWrite || event.op == kTruncate || event.op == kChmod;
  fact.fields = {{"type", "PATH"},
                 {"name", event.path},
                 {"nametype", modifies              ? "NORMAL"
                              : event.op == kDelete ? "DELETE"
                                                    : "CREATE"}};
  // auditd logs a path as it was written, and /var/run is a link to /run.
  if (event.path.starts_with("/run/")) fact.fields.emplace_back("name", "/var" + event.path);
  handle(fact);
}

}  // namespace

bool IsAuditField(std::string_view field) {
  return std::ranges::count(kArgumentFields, field) != 0 ||
         IsOneOf(field,
                 {"type", "SYSCALL", "syscall", "exe", "comm", "uid", "euid", "name", "nametype"});
}

Status CheckAuditValue(const std::string& key, const std::string& value) {
  const std::string field = key.substr(0, key.find('|'));
  const bool is_type = field == "type";
  if (!is_type && !IsOneOf(field, {"SYSCALL", "syscall"})) return {};
  const Test test = TRY(CompileField(key, {value}));
  const auto matches = [&](std::string_view name) {
    return test({.fields = {{field, std::string(name)}}});
  };
  if (is_type ? std::ranges::any_of(kRecordTypes, matches)
              : std::ranges::any_of(kAuditedCalls, matches)) {
    return {};
  }
  return Fail(Fault::kBadInput, is_type ? "the record type " : "the system call ", value,
              " is not recorded");
}

void ForEachAuditRecord(const Activity& activity, const FactHandler& handle) {
  for (const Process& process : activity.processes) {
    if (!process.forked) EmitProgramRecords(process, handle);
  }
  for (const FileEvent& event : activity.files) {
    EmitFileRecords(event, activity.Find(event.process), handle);
  }
  for (const CallEvent& event : activity.calls) {
    if (std::ranges::count(kAuditedCalls, event.name) == 0) continue;
    EmitSyscallRecord({kAuditCategory, event.process, event.time_ms, Describe(event)},
                      activity.Find(event.process), {event.name}, handle);
  }
}

}  // namespace blastcell::behaviour
