#pragma once
#include <thread>

#include "jobs/erase.h"

// A kind of job that needs no guest, to test what is the same for all kinds.
namespace blastcell::jobs {

struct EchoOptions : GuestOptions {
  std::vector<std::string> say;
  std::vector<std::string> passwords;
  bool wait = false;   // Until it is asked to finish or cancel.
  bool visit = false;  // As if somebody entered one of its guests.
  bool fail = false;

  static void Annotate(codec::Notes<EchoOptions>& notes) {
    notes(&EchoOptions::passwords).Secret();
  }
};
BOOST_DESCRIBE_STRUCT(EchoOptions, (GuestOptions), (say, passwords, wait, visit, fail))

struct EchoReport : model::Envelope {
  model::Environment environment;
  std::vector<std::string> heard;
};
BOOST_DESCRIBE_STRUCT(EchoReport, (model::Envelope), (environment, heard))

inline Expected<EchoReport> RunEcho(const EchoOptions& options, Context& context) {
  context.Tell({.kind = model::ProgressKind::kProcess, .text = "7 echo", .pid = 7});
  while (options.wait && context.request() == Request::kNone) std::this_thread::sleep_for(1ms);
  TRY(context.CheckCancelled());
  if (options.fail) return Fail(Fault::kGuestLost, "the guest died");
  if (options.visit) context.lab.GuestsOf(context.id)->NoteVisit("bob");
  EchoReport report;
  report.Begin("echo", report.environment);
  report.environment.clock_start = "2031-04-05";
  report.heard = options.say;
  return report;
}

inline Definition<EchoOptions, EchoReport> EchoJob() {
  return {
      .name = "echo",
      .check = [](const EchoOptions&, const Path&) { return Status(); },
      .run = RunEcho,
      .digest = [](const EchoReport& report) { return Digest{.outcomes = report.heard}; },
      .search_terms = [](const EchoReport& report,
                         report::SearchTerms& terms) { terms.Add(report.heard); },
      .is_report_file = [](std::string_view name) { return name == "echo.csv"; },
      .disturb =
          [](EchoReport& report, const std::string&, const Path&) {
            report.heard.clear();
            return Status();
          },
      .compare = [](const EchoReport& report,
                    report::Comparable& facts) { facts.Add("", report, &EchoReport::heard); },
      .pin =
          [](const EchoReport& report, EchoOptions& options) {
            options.clock = report.environment.clock_start.value_or(options.clock);
          },
  };
}

}  // namespace blastcell::jobs
