#include "server/compat/cape/tasks.h"

#include <openssl/evp.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <mutex>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/output/view.h"
#include "jobs/detonate/sample.h"
#include "server/api/jobs.h"
#include "server/compat/cape/report.h"

namespace blastcell::cape {
namespace {

constexpr char kTasks[] = "cape-task";
constexpr char kCounter[] = "cape-counter";
constexpr size_t kMaxFieldBytes = 4096;

using Field = std::function<std::string(const char*)>;

bool IsTrue(const std::string& word) { return Lower(word) == "true" || word == "1"; }

Expected<int64_t> Number(const Field& field, const char* name, int64_t least, int64_t most) {
  const std::string text(Trim(field(name)));
  const auto number = text.empty() ? 0 : ParseInteger(text);
  if (!number) return Fail(Fault::kBadInput, "`", name, "` is not a whole number");
  return std::clamp(*number, least, most);
}

// CAPE takes "04-05-2031 06:07:08", with the month first, and shows "2031-04-05 06:07:08".
std::string IsoClock(std::string clock) {
  if (clock.size() >= 10 && clock[2] == '-') {
    clock = Cat(clock.substr(6, 4), '-', clock.substr(0, 5), clock.substr(10));
  }
  std::ranges::replace(clock, ' ', 'T');
  return clock;
}

Json DetonationOptions(const Json& task) {
  const std::string machine = Text(task, "machine");
  const std::string route = Lower(Text(task, "route"));
  Json options = {{"tier", machine.substr(machine.rfind('_') + 1)},
                  {"memory", task["memory"]},
                  // No route leads to the real internet.
                  {"network", route == "none" || route == "drop" ? "none" : "fake"}};
  if (Integer(task, "timeout") > 0) options["timeout"] = task["timeout"];
  if (!Text(task, "clock").empty()) options["clock"] = IsoClock(Text(task, "clock"));
  for (const std::string& pair : Split(Text(task, "options"), ',')) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) continue;
    const std::string key = Lower(Trim(pair.substr(0, equals)));
    const std::string value(Trim(pair.substr(equals + 1)));
    if (key == "user") options["user"] = value;
    if (key == "password") options["passwords"].push_back(value);
    if (key != "arguments") continue;
    std::vector<std::string> words = Split(value, ' ');
    std::erase(words, "");
    options["args"] = words;
  }
  return options;
}

Expected<Json> ReadForm(const Field& field) {
  Json task;
  for (const char* name : {"package", "options", "machine", "custom", "clock", "route", "tags"}) {
    if (field(name).size() > kMaxFieldBytes) {
      return Fail(Fault::kBadInput, "`", name, "` has more than ", kMaxFieldBytes, " bytes");
    }
    task[name] = ValidUtf8(Trim(field(name)));
  }
  std::vector<std::string> tags = Split(Text(task, "tags"), ',');
  std::erase(tags, "");
  task["tags"] = tags;
  task["timeout"] = TRY(Number(field, "timeout", 0, detonate::kMaxTimeoutSeconds));
  task["priority"] = TRY(Number(field, "priority", -100, 100));
  for (const char* name : {"memory", "enforce_timeout"}) task[name] = IsTrue(field(name));
  std::string machine = Lower(Text(task, "machine"));
  if (machine.empty()) machine = kMachines[std::ranges::count(tags, "deep") != 0 ? 1 : 0];
  if (std::ranges::find(kMachines, machine) == std::end(kMachines)) {
    return Fail(Fault::kBadInput, "there is no machine '", Printable(machine), "'");
  }
  task["machine"] = machine;
  return task;
}

Json Describe(const detonate::Sample& sample, std::string_view bytes) {
  std::string sha512(64, '\0');
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(sha512.data()), nullptr,
             EVP_sha512(), nullptr);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  std::string crc32 = Hex(BytesOf(htobe32(crc.checksum())));
  std::ranges::transform(crc32, crc32.begin(), toupper);
  return {{"file_type", detonate::DescribeSample(sample.ToJson())},
          {"file_size", sample.size},
          {"crc32", crc32},
          {"md5", sample.md5},
          {"sha1", sample.sha1},
          {"sha256", sample.sha256},
          {"sha512", Hex(sha512)}};
}

// Gives the task the next number, which is never used again, and stores it.
Expected<int64_t> Store(store::Store& store, Json task) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto turn = TRY(store.Lock(kCounter, NoProgress));
  const auto counter = store.Get(kCounter, "tasks");
  if (!counter && counter.error().fault != Fault::kNotFound) return Failure(counter.error());
  const int64_t id = counter ? Integer(*counter, "last") + 1 : 1;
  task["id"] = task["sample_id"] = id;
  task["sample"]["id"] = id;
  TRY(store.Commit({{kCounter, "tasks", Dump({{"last", id}})}, {kTasks, Cat(id), Dump(task)}}));
  return id;
}

// Every key can read a task.
std::string WithoutPasswords(const std::string& options) {
  std::vector<std::string> pairs = Split(options, ',');
  std::erase_if(pairs, [](const std::string& pair) {
    return Lower(Trim(pair.substr(0, pair.find('=')))).find("password") != std::string::npos;
  });
  return Join(pairs, ",");
}

Expected<Json> WithProgress(Services& services, Json task) {
  task["options"] = WithoutPasswords(Text(task, "options"));
  const Json job = TRY(services.jobs.Describe(Text(task, "job")));
  const std::string state = Text(job, "state");
  const bool reported = state == "done" && Text(job, "status") != "failed";
  const bool failed = job.contains("finished_at") && !reported;
  task["status"] = reported             ? "reported"
                   : failed             ? "failed_analysis"
                   : state == "running" ? "running"
                                        : "pending";
  task["errors"] = Json::array();
  if (failed) {
    task["errors"].push_back(
        Text(job, "error",
             Cat("job ", Text(job, "id"),
                 state == "done" ? " met a failure of the lab" : " was cancelled")));
  }
  for (const auto& [theirs, ours] : {std::pair{"added_on", "created_at"},
                                     {"started_on", "started_at"},
                                     {"completed_on", "finished_at"}}) {
    task[theirs] = job.contains(ours) ? Json(CapeTime(Text(job, ours))) : Json();
  }
  const std::string clock = Text(task, "clock");
  task["clock"] = clock.empty()
                      ? task["added_on"]
                      : Json(CapeTime(FormatTime(ParseTime(IsoClock(clock)).value_or(0))));
  return task;
}

}  // namespace

Expected<int64_t> CreateTask(Services& services, Call& call, const std::string& name,
                             std::string_view sample, const Field& field) {
  Json task = TRY(ReadForm(field));
  Json options = DetonationOptions(task);
  options["name_base64"] = Base64(detonate::FileName(name));
  const std::string upload = TRY(services.uploads.Begin());
  const auto added =
      services.uploads.AddFile(upload, detonate::kSampleInput, false, SourceFrom(sample));
  TempFolder inputs = TRY(services.uploads.Take(upload));
  if (!added) return Failure(added.error());
  const detonate::Sample examined =
      TRY(detonate::Sample::Load(inputs.path() / detonate::kSampleInput, detonate::FileName(name)));
  const std::string target = ValidUtf8(examined.name);
  const Json request = {{"kind", "detonation"},
                        {"label", target},
                        {"options", options},
                        {"priority", task["priority"]}};
  const Json job = TRY(SubmitJob(services, call, request, std::move(inputs)));
  task.update({{"job", job["id"]},
               {"target", target},
               {"category", "file"},
               {"platform", "linux"},
               {"sample", Describe(examined, sample)},
               {"md5", examined.md5},
               {"sha1", examined.sha1},
               {"sha256", examined.sha256}});
  return Store(services.store, std::move(task));
}

Expected<Json> FindTask(Services& services, const std::string& number) {
  auto task =
      services.store.Get(kTasks, Cat(ParseInteger(number).value_or(0))).and_then([&](Json stored) {
        return WithProgress(services, std::move(stored));
      });
  if (task || task.error().fault != Fault::kNotFound) return task;
  return Fail(Fault::kNotFound, "Task does not exist");
}

Expected<std::vector<Json>> ListTasks(Services& services, const store::Query& query) {
  std::vector<Json> tasks;
  for (Json& stored : TRY(services.store.List(kTasks, query))) {
    auto task = WithProgress(services, std::move(stored));
    const bool job_is_gone =  // Or its record is damaged.
        !task && (task.error().fault == Fault::kNotFound || task.error().fault == Fault::kConflict);
    if (!task && !job_is_gone) return Failure(task.error());
    if (task) tasks.push_back(std::move(*task));
  }
  return tasks;
}

Status DeleteTask(Services& services, const Json& task) {
  const std::string job = Text(task, "job");
  if (Text(task, "status") == "running") {
    return Fail(Fault::kConflict, "the task is running; it can be deleted once it has ended");
  }
  if (Text(task, "status") == "pending") TRY(services.jobs.Ask(job, model::Request::kCancel));
  TRY(services.jobs.Remove(job));
  return services.store.Delete(kTasks, Cat(Integer(task, "id")));
}

}  // namespace blastcell::cape
