#pragma once
#include "codec/json.h"
#include "jobs/definition.h"

namespace blastcell::jobs {

// The same job without its types, for the runner.
template <typename Options, typename Report>
Kind Erase(const Definition<Options, Report>& job) {
  static constexpr auto kOptions = [](const Json& json) {
    return json.is_null() ? Options() : codec::FromJson<Options>(json, "options");
  };
  static constexpr auto kReport = [](const Json& json) {
    return codec::FromJson<Report>(json, "report");
  };
  Kind kind{.name = job.name};
  kind.check = [job](const Json& options, const Path& inputs) {
    return kOptions(options).and_then([&](const Options& read) { return job.check(read, inputs); });
  };
  kind.run = [job](Context& context) -> Expected<Json> {
    const Options options = TRY(kOptions(context.options));
    const Report report = TRY(job.run(options, context));
    return Expected<Json>(tl::in_place, codec::ToJson(report));
  };
  if (job.html) kind.html = [job](const Json& report) { return job.html(kReport(report).value()); };
  if (job.assist) {
    kind.assist = [job](Context& context, const std::string& brief,
                        const TaskLoop& loop) -> Status {
      const Options options = TRY(kOptions(context.options));
      return job.assist(options, context, brief, loop);
    };
  }
  if (job.digest && job.name != "detonation") {
    kind.outcomes = [job](const Json& report) {
      return job.digest(kReport(report).value()).outcomes.value_or(std::vector<std::string>());
    };
  }
  if (job.disturb) {
    kind.disturb = [job](Json& json, const std::string& problem, const Path& output) -> Status {
      Report report = TRY(kReport(json));
      TRY(job.disturb(report, problem, output));
      json = codec::ToJson(report);
      return {};
    };
  }
  if (job.templates) {
    kind.templates = [job](const Json& options) {
      return job.templates(kOptions(options).value_or(Options()));
    };
  }
  return kind;
}

}  // namespace blastcell::jobs
