#pragma once
#include "model/environment.h"

namespace blastcell::model {

enum class Completeness { kComplete, kIncomplete, kFailed };
BOOST_DESCRIBE_ENUM(Completeness, kComplete, kIncomplete, kFailed)

// Whether the lab did all that it was asked to. It never gets better.
struct Coverage {
  Completeness status = Completeness::kComplete;
  std::vector<std::string> problems;

  // These record each problem once.
  void MarkIncomplete(std::string_view problem);
  void MarkFailed(std::string_view problem);
  [[nodiscard]] bool complete() const { return status == Completeness::kComplete; }
};
BOOST_DESCRIBE_STRUCT(Coverage, (), (status, problems))

struct Comparison {
  std::string of;
  std::string job_kind;
  bool same = false;
  std::vector<std::string> only_before;
  std::vector<std::string> only_now;
  std::vector<std::string> notes;

  static void Annotate(codec::Notes<Comparison>& notes) {
    notes.About("How a replay differs from the job that it repeats.");
  }
};
BOOST_DESCRIBE_STRUCT(Comparison, (), (of, job_kind, same, only_before, only_now, notes))

struct Heading {
  std::string schema;  // "blastcell/KIND/1"
  std::string kind;
};
BOOST_DESCRIBE_STRUCT(Heading, (), (schema, kind))

// What every report has. Each job's Report derives from this, and adds an `environment`.
struct Envelope : Heading, Coverage {
  std::string created_at;
  std::optional<std::string> job;  // A report within a report has none.
  std::optional<Comparison> replay;

  void Begin(std::string_view report_kind, Environment& environment);  // Now, by this release.
};
BOOST_DESCRIBE_STRUCT(Envelope, (Heading, Coverage), (created_at, job, replay))

}  // namespace blastcell::model
