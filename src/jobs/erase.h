#pragma once
#include "jobs/definition.h"
#include "jobs/guest_options.h"
#include "jobs/kind.h"
#include "jobs/stored_options.h"

namespace blastcell::jobs {
namespace detail {

template <typename Options, typename Report>
class TypedReport final : public AnyReport {
 public:
  TypedReport(Definition<Options, Report> job, Report report)
      : job_(std::move(job)), report_(std::move(report)) {}

  model::Envelope& envelope() override { return report_; }
  [[nodiscard]] codec::View view() const override { return codec::ViewOf(report_); }
  [[nodiscard]] std::string Html() const override { return job_.html ? job_.html(report_) : ""; }
  [[nodiscard]] std::string Sarif() const override { return job_.sarif ? job_.sarif(report_) : ""; }
  [[nodiscard]] Digest Summarize() const override {
    return job_.digest ? job_.digest(report_) : Digest();
  }
  void AddSearchTerms(report::SearchTerms& terms) const override {
    if (job_.search_terms) job_.search_terms(report_, terms);
  }
  Status Disturb(const std::string& problem, const Path& output) override {
    return job_.disturb ? job_.disturb(report_, problem, output) : Status();
  }
  [[nodiscard]] Exports ReviewedExports(const model::Review& review) const override {
    return job_.reviewed_exports ? job_.reviewed_exports(report_, review) : Exports();
  }
  [[nodiscard]] std::vector<std::string> Facts() const override {
    report::Comparable comparable;
    if (job_.compare) job_.compare(report_, comparable);
    return comparable.Sorted();
  }
  [[nodiscard]] Expected<codec::Any> Pin(const codec::Any& options) const override {
    const Options stored = TRY(ReadStoredOptions<Options>(options));
    Options pinned = stored;
    if (job_.pin) job_.pin(report_, pinned);
    return WithChanges(options, codec::ViewOf(stored), codec::ViewOf(pinned));
  }

 private:
  const Definition<Options, Report> job_;
  Report report_;
};

}  // namespace detail

// The same job without its types.
template <typename Options, typename Report>
Kind Erase(const Definition<Options, Report>& job) {
  using Typed = detail::TypedReport<Options, Report>;
  using codec::Any;
  Kind kind{.name = job.name,
            .needs_admin = job.needs_admin,
            .can_be_replayed = job.compare != nullptr && job.pin != nullptr,
            .options_type = &codec::TypeOf<Options>,
            .report_type = &codec::TypeOf<Report>};
  kind.check = [check = job.check](const Any& sent, const Path& inputs) -> Status {
    const Options options = TRY(codec::Decode<Options>(sent.json, "options"));
    return check(options, inputs);
  };
  kind.run = [job](const Any& stored, Context& context) -> Expected<ReportPtr> {
    const Options options = TRY(ReadStoredOptions<Options>(stored));
    Report report = TRY(job.run(options, context));
    return std::make_unique<Typed>(job, std::move(report));
  };
  kind.assist = [job](const Any& stored, Context& context, const std::string& brief,
                      const TaskLoop& task_loop) -> Status {
    if (!job.assist) return Fail(Fault::kLab, "this release cannot help with a ", job.name);
    const Options options = TRY(ReadStoredOptions<Options>(stored));
    return job.assist(options, context, brief, task_loop);
  };
  kind.templates = [names = job.templates](const Any& stored) {
    const Expected<Options> options = ReadStoredOptions<Options>(stored);
    return names && options ? std::optional(names(*options)) : std::nullopt;
  };
  kind.reaches_real_hosts = []([[maybe_unused]] const Any& stored) {
    if constexpr (std::derived_from<Options, NetworkOptions>) {
      const Expected<Options> options = ReadStoredOptions<Options>(stored);
      return !options || !options->allow.empty();
    }
    return false;
  };
  kind.erase_secrets = [](Any& stored) { return EraseSecrets(stored, codec::TypeOf<Options>()); };
  kind.read_report = [job](std::string_view text) -> Expected<ReportPtr> {
    Report report = TRY(codec::Decode<Report>(text, "report", codec::Unknown::kSkip));
    return std::make_unique<Typed>(job, std::move(report));
  };
  kind.is_report_file = [is_ours = job.is_report_file](std::string_view name) {
    return name == kReportFile || name == kPageFile || name == kSarifFile ||
           (is_ours && is_ours(name));
  };
  return kind;
}

}  // namespace blastcell::jobs
