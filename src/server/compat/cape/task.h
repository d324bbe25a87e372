#pragma once
#include "codec/describe.h"

namespace blastcell::cape {

struct Sample {
  int64_t id = 0;
  std::string file_type;
  uint64_t file_size = 0;
  std::string crc32;
  std::string md5;
  std::string sha1;
  std::string sha256;
  std::string sha512;
};
BOOST_DESCRIBE_STRUCT(Sample, (), (id, file_type, file_size, crc32, md5, sha1, sha256, sha512))

// What we remember of a CAPEv2 task, by its number.
struct TaskRecord {
  static constexpr char kKind[] = "cape-task";

  int64_t id = 0;
  int64_t sample_id = 0;
  std::string job;  // The detonation.

  // From the form.
  std::string package;
  std::string options;
  std::string machine;
  std::string custom;
  std::string clock;
  std::string route;
  std::vector<std::string> tags;
  int64_t timeout = 0;
  int64_t priority = 0;
  bool memory = false;
  bool enforce_timeout = false;

  std::string target;
  std::string category = "file";
  std::string platform = "linux";
  Sample sample;
  // Once more, since the store searches only by members at the top.
  std::string md5;
  std::string sha1;
  std::string sha256;
};
BOOST_DESCRIBE_STRUCT(TaskRecord, (),
                      (id, sample_id, job, package, options, machine, custom, clock, route, tags,
                       timeout, priority, memory, enforce_timeout, target, category, platform,
                       sample, md5, sha1, sha256))

enum class TaskStatus { kPending, kRunning, kReported, kFailedAnalysis };
BOOST_DESCRIBE_ENUM(TaskStatus, kPending, kRunning, kReported, kFailedAnalysis)

// As /apiv2/tasks/view gives it. Times are in CAPE's form, and `options` has no password.
struct Task : TaskRecord {
  TaskStatus status = TaskStatus::kPending;
  std::vector<std::string> errors;
  std::string added_on;
  codec::Nullable<std::string> started_on;
  codec::Nullable<std::string> completed_on;
};
BOOST_DESCRIBE_STRUCT(Task, (TaskRecord), (status, errors, added_on, started_on, completed_on))

}  // namespace blastcell::cape
