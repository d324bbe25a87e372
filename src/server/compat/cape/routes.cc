#include "server/compat/cape/routes.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/network/internet.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/output/zip.h"
#include "server/api/multipart.h"
#include "server/api/ownership.h"
#include "server/api/server.h"
#include "server/compat/cape/iocs.h"
#include "server/compat/cape/replies.h"
#include "server/compat/cape/report.h"
#include "server/compat/cape/tasks.h"

namespace blastcell::cape {
namespace {

using api::Form;
using api::kOctetStream;
using api::Role;
using api::Route;

constexpr char kCaptureFile[] = "capture.pcap";
constexpr int64_t kMaxListed = 1000;

template <typename Data>
Status AnswerWith(Call& call, const Data& data) {
  return call.Reply(200, Answer{.data = codec::AsAny(data)});
}

// Clients take any other status for a passing fault, and ask again without end.
Status Decline(Call& call, const Error& error) {
  if (call.status() != 0) return Failure(error);
  return call.Reply(200, Declined{.error_value = error.message, .failed = error.message});
}

Status SendAsFile(Call& call, const Fd& file, const std::string& name) {
  call.SetHeader("Content-Disposition", Cat("attachment; filename=\"", name, '"'));
  lseek(file.get(), 0, SEEK_SET);
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream(kOctetStream)));
  return {};
}

// The password is an API key, and comes back as the token.
Status LogIn(Services& services, Call& call) {
  std::string body;
  TRY(Pump(call.Upload(4096), [&](std::string_view bytes) -> Status {
    body += bytes;
    return {};
  }));
  std::string secret = codec::Decode<Credentials>(body, "body", codec::Unknown::kSkip)
                           .value_or(Credentials())
                           .password;
  for (const auto& [name, value] : http::ParseQuery(body)) {
    if (name == "password") secret = value;
  }
  if (services.server.keys().Find(secret)) return call.Reply(200, Token{secret});
  return call.Refuse(401, "unauthorized", "the password must be an API key");
}

Status CreateFromFile(Services& services, Call& call) {
  const Form form =
      TRY(Form::Read(call.head().Header("content-type"),
                     call.Upload(detonate::kMaxSampleBytes + (1 << 20)), services.scratch));
  Submitted submitted;
  Answer answer;
  Error refusal{Fault::kBadInput, "the form has no `file`"};
  for (const Form::Entry& file : form.All("file")) {
    const Expected<int64_t> id = CreateTask(services, call, form, file);
    if (id) {
      submitted.task_ids.push_back(*id);
      continue;
    }
    refusal = id.error();
    if (!answer.errors) answer.errors.emplace();
    answer.errors->push_back({{ValidUtf8(file.file_name), refusal.message}});
  }
  if (submitted.task_ids.empty()) return Failure(refusal);
  std::vector<std::string> ids;
  ids.reserve(submitted.task_ids.size());
  for (const int64_t id : submitted.task_ids) ids.push_back(Cat(id));
  call.Note("task " + Join(ids, ", "));
  submitted.message = ids.size() == 1 ? Cat("Task ID ", ids[0], " has been submitted")
                                      : Cat("Task IDs ", Join(ids, ", "), " have been submitted");
  answer.data = codec::AsAny(submitted);
  return call.Reply(200, answer);
}

Status CreateFromUrl(Services&, Call& call) {
  TRY(Pump(call.Upload(1 << 20), [](std::string_view) { return Status(); }));
  return Fail(Fault::kBadInput, "guests have only a fake internet, so a URL would show nothing; ",
              "download the file and submit that");
}

Status ShowStatus(Services& services, Call& call) {
  return AnswerWith(call, TRY(FindTask(services, call.Param("id"))).status);
}

Status ShowTask(Services& services, Call& call) {
  return AnswerWith(call, TRY(FindTask(services, call.Param("id"))));
}

// The tasks that the parameters `by` and `value` mean, newest first.
Expected<std::vector<Task>> Matching(Services& services, const Call& call) {
  const std::string& by = call.Param("by");
  if (by == "md5" || by == "sha1" || by == "sha256") {
    return ListTasks(services, {by, Lower(call.Param("value")), true, kMaxListed});
  }
  if (by != "id" && by != "task")
    return Fail(Fault::kBadInput, "give id, task, md5, sha1 or sha256");
  const Task task = TRY(FindTask(services, call.Param("value")));
  return std::vector{task};
}

Expected<Task> Newest(Services& services, const Call& call) {
  const std::vector<Task> tasks = TRY(Matching(services, call));
  if (tasks.empty()) return Fail(Fault::kNotFound, "Sample not found in database");
  return tasks[0];
}

Status Search(Services& services, Call& call) {
  return AnswerWith(call, TRY(Matching(services, call)));
}

Status SendPage(Services& services, Call& call, std::optional<int64_t> limit,
                std::optional<int64_t> offset) {
  if (!limit || !offset || *limit < 0 || *offset < 0) {
    return Fail(Fault::kBadInput, "the limit and the offset are whole numbers");
  }
  const store::Query page{
      .newest_first = true, .limit = std::min(*limit, kMaxListed), .offset = *offset};
  return AnswerWith(call, TRY(ListTasks(services, page)));
}

Status ListNewest(Services& services, Call& call) {
  constexpr int64_t kUsualLimit = 10;
  return SendPage(services, call, kUsualLimit, 0);
}

Status ListSome(Services& services, Call& call) {
  return SendPage(services, call, ParseInteger(call.Param("limit")), 0);
}

Status ListPage(Services& services, Call& call) {
  return SendPage(services, call, ParseInteger(call.Param("limit")),
                  ParseInteger(call.Param("offset")));
}

Status Delete(Services& services, Call& call) {
  const Task task = TRY(FindTask(services, call.Param("id")));
  if (!api::Owns(call.caller(), TRY(services.jobs.Describe(task.job)).owner)) {
    return Fail(Fault::kConflict, "the task is another key's");
  }
  TRY(DeleteTask(services, task));
  return AnswerWith(call, Cat("Task(s) ID(s) ", task.id, " has been deleted"));
}

Expected<Task> EndedTask(Services& services, const Call& call) {
  Task task = TRY(FindTask(services, call.Param("id")));
  // A client goes on polling only for these very words.
  if (!task.completed_on) return Fail(Fault::kConflict, "Task is still being analyzed");
  return task;
}

// What a "lite" archive holds beside the report: the capture, and the files that the sample made.
void AddEvidence(Services& services, const std::string& job, const detonate::Report& report,
                 std::vector<detonate::ZipMember>& members) {
  const auto add = [&](const std::string& name, const std::string& ours) {
    members.push_back(
        {name, [&services, job, ours] { return services.jobs.OpenEvidence(job, ours); }});
  };
  if (services.jobs.OpenEvidence(job, kCaptureFile)) add("dump.pcap", kCaptureFile);
  std::set<std::string> indicators;  // These leave out what the lab served.
  for (const detonate::Ioc& ioc : report.iocs) indicators.insert(ioc.value);
  std::string index;
  for (const model::FileChange& file : report.files) {
    if (!file.stored || indicators.erase(file.sha256.value_or("")) == 0) continue;
    add(*file.stored, *file.stored);
    index += codec::Encode(DroppedFile{*file.stored, file.path}) + '\n';
  }
  members.push_back({"files.json", [index] { return MemoryFile(index); }});
}

Expected<detonate::Report> ReportOfTask(Services& services, const Task& task) {
  const Fd file = TRY(services.jobs.OpenEvidence(task.job, jobs::kReportFile));
  const std::string text = TRY(ReadToEnd(file.get(), SIZE_MAX));
  return codec::Decode<detonate::Report>(text, jobs::kReportFile, codec::Unknown::kSkip);
}

Expected<Json> InCapesShape(Services& services, const Task& task, const detonate::Report& report) {
  const auto verdict = TRY(services.jobs.Describe(task.job)).FinalVerdict();
  return AsCape(report, task, verdict.value_or(jobs::kInconclusive));
}

Status SendReport(Services& services, Call& call, const std::string& format, bool zipped) {
  if (format != "json" && format != "lite" && format != "litereport") {
    return call.Refuse(400, "bad_input", "the report's format is json, lite or litereport");
  }
  if (zipped && format != "json") TRY(RequireRole(call, Role::kSubmit, "raw evidence"));
  const Task task = TRY(EndedTask(services, call));
  const detonate::Report report = TRY(ReportOfTask(services, task));
  const std::string text = Dump(TRY(InCapesShape(services, task, report)));
  if (!zipped) return call.ReplyBytes(200, "application/json", text);
  std::vector<detonate::ZipMember> members = {
      {format == "json" ? "report.json" : "reports/lite.json",
       [&text] { return MemoryFile(text); }}};
  if (format != "json") AddEvidence(services, task.job, report, members);
  const Fd archive = TRY(UnnamedFile(services.scratch));
  TRY(detonate::WriteZip(archive.get(), members, false));
  return SendAsFile(call, archive, Cat(task.id, "_report.zip"));
}

Status UsualReport(Services& services, Call& call) {
  return SendReport(services, call, "json", false);
}

Status PlainReport(Services& services, Call& call) {
  return SendReport(services, call, Lower(call.Param("format")), false);
}

Status ZippedReport(Services& services, Call& call) {
  return SendReport(services, call, Lower(call.Param("format")), true);
}

Status ShowIocs(Services& services, Call& call) {
  const Task task = TRY(EndedTask(services, call));
  const detonate::Report report = TRY(ReportOfTask(services, task));
  return AnswerWith(call,
                    codec::Any{Dump(CapeIocs(report, TRY(InCapesShape(services, task, report))))});
}

Status SendDropped(Services& services, Call& call) {
  const Task task = TRY(EndedTask(services, call));
  const Expected<Fd> file = services.jobs.OpenEvidence(task.job, "dropped.zip");
  if (file) return SendAsFile(call, *file, Cat(task.id, "_dropped.zip"));
  if (file.error().fault != Fault::kNotFound) return Failure(file.error());
  return Fail(Fault::kNotFound, "No files dropped for task ", task.id);
}

Status SendCapture(Services& services, Call& call) {
  const Task task = TRY(EndedTask(services, call));
  const Fd file = TRY(services.jobs.OpenEvidence(task.job, kCaptureFile));
  return SendAsFile(call, file, Cat(task.id, "_dump.pcap"));
}

Status Screenshot(Services&, Call&) {
  return Fail(Fault::kNotFound, "No screenshots: a guest has no screen");
}

Status ShowSample(Services& services, Call& call) {
  return AnswerWith(call, TRY(Newest(services, call)).sample);
}

Status SendSample(Services& services, Call& call) {
  const Task task = TRY(Newest(services, call));
  const TempFolder inputs = TRY(services.jobs.CopyInputs(task.job));
  const Fd file = TRY(OpenFile(inputs.path() / detonate::kSampleInput, O_RDONLY));
  return SendAsFile(call, file, task.sha256 + ".bin");
}

std::vector<Machine> Machines() {
  std::vector<Machine> list;
  for (const std::string name : kMachines) {
    list.push_back({.id = list.size() + 1,
                    .name = name,
                    .label = name,
                    .ip = network::kGuestAddress,
                    .tags = {"x64", TierOfMachine(name)}});
  }
  return list;
}

Status ListMachines(Services&, Call& call) { return AnswerWith(call, Machines()); }

Status ShowMachine(Services&, Call& call) {
  for (const Machine& machine : Machines()) {
    if (machine.name == Lower(call.Param("name"))) return AnswerWith(call, machine);
  }
  return Fail(Fault::kNotFound, "Machine not found");
}

Status ShowServer(Services& services, Call& call) {
  ServerStatus status{
      .version = Cat("blastcell ", Version()),
      .machines = {std::size(kMachines), std::size(kMachines)},
      .tasks = {{"total", 0}, {"pending", 0}, {"running", 0}, {"completed", 0}, {"reported", 0}}};
  for (const Task& task : TRY(ListTasks(services, {.newest_first = true, .limit = kMaxListed}))) {
    ++status.tasks[codec::WordFor(task.status)];
    ++status.tasks["total"];
  }
  std::error_code ignored;
  const auto space = std::filesystem::space(services.scratch, ignored);
  const uint64_t used = space.capacity - space.free;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  status.hostname = host.data();
  status.server.storage = {.total = space.capacity,
                           .free = space.available,
                           .used = used,
                           .used_by = Cat(used / std::max<uint64_t>(space.capacity / 100, 1), '%')};
  return AnswerWith(call, status);
}

std::string RefusalText(int status, const api::Refusal& ours) {
  constexpr char kThrottled[] = "Request was throttled. Expected available in 1 seconds.";
  return codec::Encode(
      Refusal{ours.error, ours.code, ours.error, status == 429 ? kThrottled : ours.error});
}

}  // namespace

void AddRoutes(api::Router& router) {
  router.AddDialect({.prefix = "/apiv2/", .key_scheme = "token", .refusal = RefusalText});
  using Action = Status (*)(Services&, Call&);
  const auto add = [&](Route route, Action action) {
    route.path = Cat("/apiv2/", route.path, '/');
    route.summary = "CAPE: " + route.summary;
    route.reply_type = &codec::TypeOf<codec::Any>;
    router.Add(std::move(route), [action](Services& services, Call& call) {
      const Status done = action(services, call);
      return done ? done : Decline(call, done.error());
    });
  };
  const auto post = [&](const char* path, Role role, const char* summary, Action action) {
    add({.method = "POST", .path = path, .role = role, .summary = summary, .upload = true}, action);
  };
  const auto get = [&](const char* path, const char* summary, Action action,
                       const char* media = "") {
    add({.method = "GET", .path = path, .role = Role::kRead, .summary = summary, .media = media},
        action);
  };
  post("api-token-auth", Role::kAnyone, "trade an API key, as the password, for a token", LogIn);
  post("tasks/create/file", Role::kSubmit, "detonate each `file` of the form", CreateFromFile);
  post("tasks/create/url", Role::kSubmit, "always declined", CreateFromUrl);
  add({.method = "GET",
       .path = "tasks/delete/{id}",
       .role = Role::kSubmit,
       .summary = "delete a task of this key, and its job",
       .changes = true},
      Delete);
  get("tasks/status/{id}", "a task's status word", ShowStatus);
  get("tasks/view/{id}", "a task", ShowTask);
  get("tasks/search/{by}/{value}", "the tasks of a sample's md5, sha1 or sha256", Search);
  get("tasks/list", "the newest ten tasks", ListNewest);
  get("tasks/list/{limit}", "the newest tasks", ListSome);
  get("tasks/list/{limit}/{offset}", "tasks, newest first", ListPage);
  const auto results = [&](const char* path, const char* summary, Action action) {
    add({.method = "GET",
         .path = path,
         .role = Role::kRead,
         .summary = summary,
         .gives_results = true},
        action);
  };
  results("tasks/get/report/{id}", "a report in CAPE's shape", UsualReport);
  results("tasks/get/report/{id}/{format}", "the same", PlainReport);
  results("tasks/get/iocs/{id}", "what the sample left and contacted", ShowIocs);
  results("tasks/get/iocs/{id}/detailed", "the same", ShowIocs);
  add({.method = "GET",
       .path = "tasks/get/dropped/{id}",
       .role = Role::kSubmit,
       .summary = "the files that it wrote, in a zip with the password `infected`",
       .media = kOctetStream},
      SendDropped);
  get("tasks/get/report/{id}/{format}/zip", "that report in an archive", ZippedReport,
      kOctetStream);
  get("tasks/get/pcap/{id}", "a task's capture", SendCapture, kOctetStream);
  get("tasks/get/screenshot/{id}", "always declined", Screenshot);
  get("tasks/get/screenshot/{id}/{number}", "always declined", Screenshot);
  get("files/view/{by}/{value}", "a sample's hashes", ShowSample);
  add({.method = "GET",
       .path = "files/get/{by}/{value}",
       .role = Role::kSubmit,
       .summary = "a sample",
       .media = kOctetStream},
      SendSample);
  get("machines/list", "the tiers, as machines", ListMachines);
  get("machines/view/{name}", "one of them", ShowMachine);
  get("cuckoo/status", "counts of the newest 1,000 tasks, and disk use", ShowServer);
}

}  // namespace blastcell::cape
