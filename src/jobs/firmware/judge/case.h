#pragma once
#include "jobs/firmware/cases.h"
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// How the device took a request.
enum class Response { kUnreachable, kRefused, kSilent, kClosed, kAnswered };
BOOST_DESCRIBE_ENUM(Response, kUnreachable, kRefused, kSilent, kClosed, kAnswered)

// How well the host kept up during a case.
struct CaseTiming {
  int64_t due_ms = 0;      // The time that the device must have had before its silence counts.
  int64_t timeout_ms = 0;  // The time that it was given, which is longer on a slow host.
  int64_t elapsed_ms = 0;
  int64_t lost_ms = 0;  // Of that, to the host.
  std::string stall;    // These two are as model::Lag words them.
  std::string starvation;

  static void Annotate(codec::Notes<CaseTiming>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(CaseTiming, (), (due_ms, timeout_ms, elapsed_ms, lost_ms, stall, starvation))

// All that was recorded when a case ran once.
struct CaseEvidence {
  Response response = Response::kUnreachable;
  std::optional<int> status;  // HTTP's, or a command's.
  std::string head;
  std::string body;
  bool file_exists = false;         // The one that the case expects.
  std::optional<bool> called_back;  // Absent if the lab did not listen for that.
  bool alive = true;                // Whether the device's init was, afterwards.
  bool stopped_listening = false;
  std::vector<Crash> crashes;
  std::string panic;    // If its kernel died.
  bool wedged = false;  // The whole fork stopped answering, and one without a case did not.
  bool rewound = false;
  CaseTiming timing;

  static void Annotate(codec::Notes<CaseEvidence>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(CaseEvidence, (),
                      (response, status, head, body, file_exists, called_back, alive,
                       stopped_listening, crashes, panic, wedged, rewound, timing))

inline constexpr double kMaxStretch = 8;  // Of a timeout, on a slow host.

struct CaseOutcome {
  CaseResult result = CaseResult::kError;
  std::string reason;
  CaseEvidence evidence;  // Empty for an error, since nothing of it can be believed.
  // For an error because the lab did not keep up: how many times slower the device ran.
  std::optional<double> slowdown;
  std::optional<bool> confirmed;

  // Whether the device broke, which a second fork should confirm.
  [[nodiscard]] bool is_fault() const;
};

CaseOutcome JudgeCase(const Case& one, const CaseEvidence& evidence);
// What stands after a fault, once a second fork with twice the time has given `second`.
CaseOutcome Confirm(CaseOutcome fault, const CaseOutcome& second);
// `request` is all that was sent. The duration is left to the caller.
CaseReport ReportCase(const Case& one, std::string_view request, const CaseOutcome& outcome);

}  // namespace blastcell::firmware
