#include "server/compat/cape/tasks.h"

#include <openssl/evp.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <mutex>

#include "base/hash.h"
#include "base/text.h"
#include "engine/store/typed.h"
#include "jobs/detonate/job.h"
#include "jobs/detonate/output/view.h"
#include "jobs/detonate/sample.h"
#include "server/api/jobs.h"
#include "server/compat/cape/report.h"

namespace blastcell::cape {

// The last number that a task was given.
struct TaskCounter {
  static constexpr char kKind[] = "cape-counter";
  static constexpr char kId[] = "tasks";

  int64_t last = 0;
};
BOOST_DESCRIBE_STRUCT(TaskCounter, (), (last))

namespace {

constexpr size_t kMaxFieldBytes = 4096;

bool FormFlag(const api::Form& form, const char* name) {
  const std::string word = Lower(form.Part(name).substr(0, kMaxFieldBytes));
  return word == "true" || word == "1";
}

Expected<int64_t> FormNumber(const api::Form& form, const char* name, int64_t least, int64_t most) {
  const std::string_view text = Trim(form.Part(name));
  const auto number = text.empty() ? 0 : ParseInteger(text);
  if (!number) return Fail(Fault::kBadInput, "`", name, "` is not a whole number");
  return std::clamp(*number, least, most);
}

Expected<std::string> FormText(const api::Form& form, const char* name) {
  if (form.Part(name).size() <= kMaxFieldBytes) return ValidUtf8(Trim(form.Part(name)));
  return Fail(Fault::kBadInput, "`", name, "` has more than ", kMaxFieldBytes, " bytes");
}

Expected<TaskRecord> ReadTaskForm(const api::Form& form) {
  TaskRecord task;
  task.package = TRY(FormText(form, "package"));
  task.options = TRY(FormText(form, "options"));
  task.machine = Lower(TRY(FormText(form, "machine")));
  task.custom = TRY(FormText(form, "custom"));
  task.clock = TRY(FormText(form, "clock"));
  task.route = TRY(FormText(form, "route"));
  task.tags = Split(TRY(FormText(form, "tags")), ',');
  std::erase(task.tags, "");
  task.timeout = TRY(FormNumber(form, "timeout", 0, detonate::kMaxTimeoutSeconds));
  task.priority = TRY(FormNumber(form, "priority", -100, 100));
  task.memory = FormFlag(form, "memory");
  task.enforce_timeout = FormFlag(form, "enforce_timeout");
  if (task.machine.empty())
    task.machine = kMachines[std::ranges::count(task.tags, "deep") != 0 ? 1 : 0];
  if (std::ranges::find(kMachines, task.machine) == std::end(kMachines)) {
    return Fail(Fault::kBadInput, "there is no machine '", Printable(task.machine), "'");
  }
  return task;
}

// CAPE takes "04-05-2031 06:07:08", with the month first, and shows "2031-04-05 06:07:08".
std::string IsoClock(std::string clock) {
  if (clock.size() >= 10 && clock[2] == '-') {
    clock = Cat(clock.substr(6, 4), '-', clock.substr(0, 5), clock.substr(10));
  }
  std::ranges::replace(clock, ' ', 'T');
  return clock;
}

detonate::Options DetonationOptions(const TaskRecord& task) {
  detonate::Options options;
  options.tier =
      codec::FromWord<detonate::Tier>(TierOfMachine(task.machine)).value_or(options.tier);
  options.memory = task.memory;
  // No route leads to the real internet. Clients send "none" by default.
  if (Lower(task.route) == "drop") options.network = "none";
  if (task.timeout > 0) options.timeout = static_cast<double>(task.timeout);
  if (!task.clock.empty()) options.clock = IsoClock(task.clock);
  const bool joins_passwords =
      Lower(task.options).find("enable_multi_password") != std::string::npos;
  for (const std::string& pair : Split(task.options, ',')) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) continue;
    const std::string key = Lower(Trim(pair.substr(0, equals)));
    const std::string value(Trim(pair.substr(equals + 1)));
    if (key == "user") options.user = value;
    if (key == "password") {
      options.passwords.push_back(value);  // A colon may also be part of the one password.
      if (joins_passwords && value.find(':') != std::string::npos) {
        std::ranges::move(Split(value, ':'), std::back_inserter(options.passwords));
      }
    }
    if (key != "arguments") continue;
    options.args = Split(value, ' ');
    std::erase(options.args, "");
  }
  return options;
}

Sample SampleOf(const detonate::Sample& sample, std::string_view bytes) {
  std::string sha512(64, '\0');
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(sha512.data()), nullptr,
             EVP_sha512(), nullptr);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  std::string crc32 = Hex(BytesOf(htobe32(crc.checksum())));
  std::ranges::transform(crc32, crc32.begin(), toupper);
  return {.file_type = detonate::DescribeSample(sample.Info()),
          .file_size = sample.size,
          .crc32 = crc32,
          .md5 = sample.md5,
          .sha1 = sample.sha1,
          .sha256 = sample.sha256,
          .sha512 = Hex(sha512)};
}

// Gives the task the next number, which is never used again, and stores it.
Expected<int64_t> StoreTask(store::Store& store, TaskRecord task) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto turn = TRY(store.Lock(TaskCounter::kKind, NoProgress));
  const auto counter = store::Read<TaskCounter>(store, TaskCounter::kId);
  if (!counter && counter.error().fault != Fault::kNotFound) return Failure(counter.error());
  task.id = task.sample_id = task.sample.id = counter.value_or(TaskCounter()).last + 1;
  TRY(store.Commit({store::ChangeOf(TaskCounter::kId, TaskCounter{task.id}),
                    store::ChangeOf(Cat(task.id), task)}));
  return task.id;
}

// Every key can read a task.
std::string WithoutPasswords(const std::string& options) {
  std::vector<std::string> pairs = Split(options, ',');
  std::erase_if(pairs, [](const std::string& pair) {
    return Lower(Trim(pair.substr(0, pair.find('=')))).find("password") != std::string::npos;
  });
  return Join(pairs, ",");
}

Expected<Task> WithProgress(Services& services, const TaskRecord& record) {
  const jobs::Record job = TRY(services.jobs.Describe(record.job));
  const bool done = job.state == model::JobState::kDone;
  Task task{record};
  task.options = WithoutPasswords(task.options);
  if (done && job.status != model::Completeness::kFailed) {
    task.status = TaskStatus::kReported;
  } else if (job.ended()) {
    task.status = TaskStatus::kFailedAnalysis;
    task.errors.push_back(job.error.value_or(
        Cat("job ", job.id, done ? " met a failure of the lab" : " was cancelled")));
  } else if (job.state == model::JobState::kRunning) {
    task.status = TaskStatus::kRunning;
  }
  task.added_on = CapeTime(job.created_at);
  if (job.started_at) task.started_on = CapeTime(*job.started_at);
  if (job.finished_at) task.completed_on = CapeTime(*job.finished_at);
  task.clock = task.clock.empty()
                   ? task.added_on
                   : CapeTime(FormatTime(ParseTime(IsoClock(task.clock)).value_or(0)));
  return task;
}

}  // namespace

std::string TierOfMachine(const std::string& machine) {
  return machine.substr(machine.rfind('_') + 1);
}

Expected<int64_t> CreateTask(Services& services, Call& call, const api::Form& form,
                             const api::Form::Entry& file) {
  TaskRecord task = TRY(ReadTaskForm(form));
  const std::string name = detonate::FileName(file.file_name);
  const std::string_view bytes = file.bytes;
  detonate::Options options = DetonationOptions(task);
  options.name_base64 = Base64(name);
  const std::string upload = TRY(services.uploads.Begin());
  const auto added =
      services.uploads.AddFile(upload, detonate::kSampleInput, false, SourceFrom(bytes));
  TempFolder inputs = TRY(services.uploads.Take(upload));
  if (!added) return Failure(added.error());
  const detonate::Sample examined = TRY(detonate::Sample::Load(inputs.path(), name));
  task.target = ValidUtf8(examined.name);
  const model::Submission submission{.kind = detonate::Job().name,
                                     .options = codec::AsAny(options),
                                     .label = task.target,
                                     .priority = task.priority};
  task.job = TRY(SubmitJob(services, call, submission, std::move(inputs))).id;
  task.sample = SampleOf(examined, bytes);
  task.md5 = examined.md5;
  task.sha1 = examined.sha1;
  task.sha256 = examined.sha256;
  return StoreTask(services.store, std::move(task));
}

Expected<Task> FindTask(Services& services, const std::string& number) {
  auto task =
      store::Read<TaskRecord>(services.store, Cat(ParseInteger(number).value_or(0)))
          .and_then([&](const TaskRecord& record) { return WithProgress(services, record); });
  if (task || task.error().fault != Fault::kNotFound) return task;
  return Fail(Fault::kNotFound, "Task does not exist");
}

Expected<std::vector<Task>> ListTasks(Services& services, const store::Query& query) {
  std::vector<Task> tasks;
  for (const TaskRecord& record : TRY(store::ReadAll<TaskRecord>(services.store, query))) {
    auto task = WithProgress(services, record);
    const bool job_is_gone =  // Or its record is damaged.
        !task && (task.error().fault == Fault::kNotFound || task.error().fault == Fault::kConflict);
    if (!task && !job_is_gone) return Failure(task.error());
    if (task) tasks.push_back(std::move(*task));
  }
  return tasks;
}

Status DeleteTask(Services& services, const Task& task) {
  if (task.status == TaskStatus::kRunning) {
    return Fail(Fault::kConflict, "the task is running; it can be deleted once it has ended");
  }
  if (task.status == TaskStatus::kPending)
    TRY(services.jobs.Ask(task.job, model::Request::kCancel));
  TRY(services.jobs.Remove(task.job));
  return services.store.Delete(TaskRecord::kKind, Cat(task.id));
}

}  // namespace blastcell::cape
