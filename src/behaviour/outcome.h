#pragma once
#include "model/behaviour.h"
#include "model/lag.h"

namespace blastcell::behaviour {

// How a watched command ended. Its output may hold any bytes.
struct Outcome {
  model::RunEnding ending = model::RunEnding::kNotStarted;
  std::optional<int> exit_code;
  std::optional<int> signal;
  int start_error = 0;  // The errno, for kNotStarted.
  std::string out;
  std::string err;
  int64_t duration_ms = 0;
  bool finished_early = false;

  static void Annotate(codec::Notes<Outcome>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Outcome, (),
                      (ending, exit_code, signal, start_error, out, err, duration_ms,
                       finished_early))

// That, and how the watching went.
struct Run : Outcome {
  bool guest_alive = true;
  model::Lag lag;                     // While it was watched in this guest.
  std::vector<std::string> problems;  // Why the record is not complete.
  std::vector<std::string> notes;
};

}  // namespace blastcell::behaviour
