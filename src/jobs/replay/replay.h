#pragma once
#include "jobs/kind.h"
#include "model/job.h"

// Runs a finished job again, on the generations and at the time that its report records.
namespace blastcell::replay {

inline constexpr char kName[] = "replay";

struct Options {
  std::string of;
  std::string kind;
  codec::Any options{"{}"};
  std::vector<std::string> generations;
  std::vector<std::string> facts;

  static void Annotate(codec::Notes<Options>& notes);
};
BOOST_DESCRIBE_STRUCT(Options, (), (of, kind, options, generations, facts))

// The options of the replay that repeats `job`, given the text of its report.json.
Expected<Options> OptionsFor(const jobs::Kinds& kinds, const model::Job& job,
                             std::string_view report);

// The kind of job that repeats one of `kinds`. It has no report of its own, but gives that kind's,
// with a member `replay` that says what differs.
jobs::Kind KindFor(jobs::Kinds kinds);

}  // namespace blastcell::replay
