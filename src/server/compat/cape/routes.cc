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
#include "server/compat/cape/report.h"
#include "server/compat/cape/tasks.h"

namespace blastcell::cape {
namespace {

using api::Form;
using api::Role;
using api::Route;

constexpr char kBytes[] = "application/octet-stream";
constexpr int64_t kMaxListed = 1000;

Status Answer(Call& call, const Json& data) {
  return call.Reply(200, {{"error", false}, {"data", data}});
}

// Clients take any other status for a passing fault, and ask again without end.
Status Decline(Call& call, const Error& error) {
  if (call.status() != 0) return Failure(error);
  return call.Reply(200,
                    {{"error", true}, {"error_value", error.message}, {"failed", error.message}});
}

Status Send(Call& call, const Fd& file, const std::string& name) {
  call.SetHeader("Content-Disposition", Cat("attachment; filename=\"", name, '"'));
  lseek(file.get(), 0, SEEK_SET);
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream(kBytes)));
  return {};
}

// The password is an API key, and comes back as the token.
Status LogIn(Services& services, Call& call) {
  std::string body;
  TRY(Pump(call.Upload(4096), [&](std::string_view bytes) -> Status {
    body += bytes;
    return {};
  }));
  std::string secret = Text(ParseJson(body).value_or(Json()), "password");
  for (const auto& [name, value] : http::ParseQuery(body)) {
    if (name == "password") secret = value;
  }
  if (services.server.keys().Find(secret)) return call.Reply(200, {{"token", secret}});
  return call.Refuse(401, "unauthorized", "the password must be an API key");
}

Status CreateFromFile(Services& services, Call& call) {
  const Form form =
      TRY(Form::Read(call.head().Header("content-type"),
                     call.Upload(detonate::kMaxSampleBytes + (1 << 20)), services.scratch));
  const auto field = [&](const char* name) {
    return std::string(form.Part(name).substr(0, 65536));
  };
  const int64_t id =
      TRY(CreateTask(services, call, form.FileName("file"), form.Part("file"), field));
  call.Note(Cat("task ", id));
  return Answer(call, {{"task_ids", Json::array({id})},
                       {"message", Cat("Task ID ", id, " has been submitted")}});
}

Status CreateFromUrl(Services&, Call& call) {
  TRY(Pump(call.Upload(1 << 20), [](std::string_view) { return Status(); }));
  return Fail(Fault::kBadInput, "guests have only a fake internet, so a URL would show nothing; ",
              "download the file and submit that");
}

Status ShowStatus(Services& services, Call& call) {
  return Answer(call, TRY(FindTask(services, call.Param("id")))["status"]);
}

Status ShowTask(Services& services, Call& call) {
  return Answer(call, TRY(FindTask(services, call.Param("id"))));
}

// The tasks that the parameters `by` and `value` mean, newest first.
Expected<std::vector<Json>> Matching(Services& services, const Call& call) {
  const std::string& by = call.Param("by");
  if (by == "md5" || by == "sha1" || by == "sha256") {
    return ListTasks(services, {by, Lower(call.Param("value")), true, kMaxListed});
  }
  if (by != "id" && by != "task")
    return Fail(Fault::kBadInput, "give id, task, md5, sha1 or sha256");
  const Json task = TRY(FindTask(services, call.Param("value")));
  return std::vector<Json>(1, task);
}

Expected<Json> Newest(Services& services, const Call& call) {
  const std::vector<Json> tasks = TRY(Matching(services, call));
  if (tasks.empty()) return Fail(Fault::kNotFound, "Sample not found in database");
  return tasks[0];
}

Status Search(Services& services, Call& call) {
  return Answer(call, TRY(Matching(services, call)));
}

Status List(Services& services, Call& call) {
  const auto limit = ParseInteger(call.Param("limit"));
  const auto offset = ParseInteger(call.Param("offset"));
  if (!limit || !offset || *limit < 0 || *offset < 0) {
    return Fail(Fault::kBadInput, "the limit and the offset are whole numbers");
  }
  const store::Query page{
      .newest_first = true, .limit = std::min(*limit, kMaxListed), .offset = *offset};
  return Answer(call, TRY(ListTasks(services, page)));
}

Status Delete(Services& services, Call& call) {
  const Json task = TRY(FindTask(services, call.Param("id")));
  TRY(DeleteTask(services, task));
  return Answer(call, Cat("Task(s) ID(s) ", Integer(task, "id"), " has been deleted"));
}

Expected<Json> EndedTask(Services& services, const Call& call) {
  Json task = TRY(FindTask(services, call.Param("id")));
  // A client goes on polling only for these very words.
  if (task["completed_on"].is_null()) return Fail(Fault::kConflict, "Task is still being analyzed");
  return task;
}

// What a "lite" archive holds beside the report: the capture, and the files that the sample made.
void AddEvidence(Services& services, const Json& report,
                 std::vector<detonate::ZipMember>& members) {
  const auto add = [&, job = Text(report, "job")](const std::string& name,
                                                  const std::string& ours) {
    members.push_back(
        {name, [&services, job, ours] { return services.jobs.OpenEvidence(job, ours); }});
  };
  if (services.jobs.OpenEvidence(Text(report, "job"), "capture.pcap"))
    add("dump.pcap", "capture.pcap");
  std::set<std::string> indicators;  // These leave out what the lab served.
  for (const Json& ioc : Member(report, "iocs")) indicators.insert(Text(ioc, "value"));
  std::string index;
  for (const Json& file : Member(report, "files")) {
    if (!file.contains("stored") || indicators.erase(Text(file, "sha256")) == 0) continue;
    add(Text(file, "stored"), Text(file, "stored"));
    index += Dump({{"path", file["stored"]}, {"filepath", file["path"]}}) + '\n';
  }
  members.push_back({"files.json", [index] { return MemoryFile(index); }});
}

Status SendReport(Services& services, Call& call, bool zipped) {
  const std::string format = Lower(call.Param("format"));
  if (format != "json" && format != "lite" && format != "litereport") {
    return call.Refuse(400, "bad_input", "the report's format is json, lite or litereport");
  }
  if (zipped && format != "json") TRY(RequireRole(call, Role::kSubmit, "raw evidence"));
  const Json task = TRY(EndedTask(services, call));
  const Fd file = TRY(services.jobs.OpenEvidence(Text(task, "job"), "report.json"));
  const Json report = TRY(ReadToEnd(file.get(), SIZE_MAX).and_then(ParseJson));
  const std::string text = Dump(AsCape(report, task));
  if (!zipped) return call.ReplyBytes(200, "application/json", text);
  std::vector<detonate::ZipMember> members = {
      {format == "json" ? "report.json" : "reports/lite.json",
       [&text] { return MemoryFile(text); }}};
  if (format != "json") AddEvidence(services, report, members);
  const Fd archive = TRY(UnnamedFile(services.scratch));
  TRY(detonate::WriteZip(archive.get(), members, false));
  return Send(call, archive, Cat(Integer(task, "id"), "_report.zip"));
}

Status Report(Services& services, Call& call) { return SendReport(services, call, false); }
Status ZippedReport(Services& services, Call& call) { return SendReport(services, call, true); }

Status Capture(Services& services, Call& call) {
  const Json task = TRY(EndedTask(services, call));
  const Fd file = TRY(services.jobs.OpenEvidence(Text(task, "job"), "capture.pcap"));
  return Send(call, file, Cat(Integer(task, "id"), "_dump.pcap"));
}

Status Screenshot(Services&, Call&) {
  return Fail(Fault::kNotFound, "No screenshots: a guest has no screen");
}

Status ShowSample(Services& services, Call& call) {
  return Answer(call, TRY(Newest(services, call))["sample"]);
}

Status SendSample(Services& services, Call& call) {
  const Json task = TRY(Newest(services, call));
  const TempFolder inputs = TRY(services.jobs.CopyInputs(Text(task, "job")));
  const Fd file = TRY(OpenFile(inputs.path() / detonate::kSampleInput, O_RDONLY));
  return Send(call, file, Text(task, "sha256") + ".bin");
}

Json Machines() {
  Json list = Json::array();
  for (const std::string name : kMachines) {
    list.push_back({{"id", list.size() + 1},
                    {"name", name},
                    {"label", name},
                    {"platform", "linux"},
                    {"arch", "x64"},
                    {"ip", network::kGuestAddress},
                    {"tags", Json::array({"x64", name.substr(name.rfind('_') + 1)})},
                    {"locked", false},
                    {"status", "poweroff"}});
  }
  return list;
}

Status ListMachines(Services&, Call& call) { return Answer(call, Machines()); }

Status ShowMachine(Services&, Call& call) {
  for (const Json& machine : Machines()) {
    if (machine["name"] == Lower(call.Param("name"))) return Answer(call, machine);
  }
  return Fail(Fault::kNotFound, "Machine not found");
}

Status ShowServer(Services& services, Call& call) {
  Json tasks = {{"total", 0}, {"pending", 0}, {"running", 0}, {"completed", 0}, {"reported", 0}};
  for (const Json& task : TRY(ListTasks(services, {.newest_first = true, .limit = kMaxListed}))) {
    for (const std::string& word : {Text(task, "status"), std::string("total")}) {
      tasks[word] = Integer(tasks, word) + 1;
    }
  }
  std::error_code ignored;
  const auto space = std::filesystem::space(services.scratch, ignored);
  const uint64_t used = space.capacity - space.free;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const Json storage = {{"total", space.capacity},
                        {"free", space.available},
                        {"used", used},
                        {"used_by", Cat(used / std::max<uint64_t>(space.capacity / 100, 1), '%')}};
  return Answer(call,
                {{"version", Cat("blastcell ", Version())},
                 {"hostname", host.data()},
                 {"machines", {{"total", Machines().size()}, {"available", Machines().size()}}},
                 {"tasks", tasks},
                 {"server", {{"storage", storage}}}});
}

// With the members where CAPE's clients look.
std::string RefusalText(int status, const client::Refusal& ours) {
  return Dump({{"error", ours.error},
               {"code", ours.code},
               {"error_value", ours.error},
               {"detail", status == 429 ? "Request was throttled. Expected available in 1 seconds."
                                        : ours.error}});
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
  post("tasks/create/file", Role::kSubmit, "detonate the form's `file`", CreateFromFile);
  post("tasks/create/url", Role::kSubmit, "always declined", CreateFromUrl);
  add({.method = "GET",
       .path = "tasks/delete/{id}",
       .role = Role::kAdmin,
       .summary = "delete a task and its job",
       .changes = true},
      Delete);
  get("tasks/status/{id}", "a task's status word", ShowStatus);
  get("tasks/view/{id}", "a task", ShowTask);
  get("tasks/search/{by}/{value}", "the tasks of a sample's md5, sha1 or sha256", Search);
  get("tasks/list/{limit}/{offset}", "tasks, newest first", List);
  get("tasks/get/report/{id}/{format}", "a report in CAPE's shape", Report);
  get("tasks/get/report/{id}/{format}/zip", "that report in an archive", ZippedReport, kBytes);
  get("tasks/get/pcap/{id}", "a task's capture", Capture, kBytes);
  get("tasks/get/screenshot/{id}", "always declined", Screenshot);
  get("tasks/get/screenshot/{id}/{number}", "always declined", Screenshot);
  get("files/view/{by}/{value}", "a sample's hashes", ShowSample);
  add({.method = "GET",
       .path = "files/get/{by}/{value}",
       .role = Role::kSubmit,
       .summary = "a sample",
       .media = kBytes},
      SendSample);
  get("machines/list", "the tiers, as machines", ListMachines);
  get("machines/view/{name}", "one of them", ShowMachine);
  get("cuckoo/status", "counts of the newest 1,000 tasks, and disk use", ShowServer);
}

}  // namespace blastcell::cape
