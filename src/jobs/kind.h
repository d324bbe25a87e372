#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "jobs/digest.h"
#include "jobs/worker_pool.h"
#include "model/envelope.h"
#include "model/review.h"

namespace blastcell::report {
class SearchTerms;
}

// Jobs without their types, for the code that is the same for all. jobs/erase.h makes these of a
// Definition (jobs/definition.h), which says what each member means.
namespace blastcell::jobs {

struct Context;

// In the output of a job that is done.
inline constexpr char kReportFile[] = "report.json";
inline constexpr char kPageFile[] = "report.html";
inline constexpr char kSarifFile[] = "report.sarif";

using Exports = std::map<std::string, std::string>;  // Files of the output, by name.

// The report of a job of any kind.
class AnyReport {
 public:
  virtual ~AnyReport() = default;

  virtual model::Envelope& envelope() = 0;
  [[nodiscard]] virtual codec::View view() const = 0;
  [[nodiscard]] virtual std::string Html() const = 0;   // Empty if its kind has no page.
  [[nodiscard]] virtual std::string Sarif() const = 0;  // Likewise.
  [[nodiscard]] virtual Digest Summarize() const = 0;
  virtual void AddSearchTerms(report::SearchTerms& terms) const = 0;
  virtual Status Disturb(const std::string& problem, const Path& output) = 0;
  [[nodiscard]] virtual Exports ReviewedExports(const model::Review& review) const = 0;

  // These two are for a kind that `can_be_replayed`.
  [[nodiscard]] virtual std::vector<std::string> Facts() const = 0;  // Sorted lines.
  // The stored options of its job, as they must be to repeat this run.
  [[nodiscard]] virtual Expected<codec::Any> Pin(const codec::Any& options) const = 0;
};
using ReportPtr = std::unique_ptr<AnyReport>;

// No function is empty. Only `check` is strict about options: the others get those of stored jobs.
struct Kind {
  std::string name;
  bool needs_admin = false;
  bool can_be_replayed = false;
  codec::TypeGetter options_type = nullptr;
  codec::TypeGetter report_type = nullptr;  // Null for a replay, whose report is another kind's.

  std::function<Status(const codec::Any& options, const Path& inputs)> check;
  std::function<Expected<ReportPtr>(const codec::Any& options, Context& context)> run;
  std::function<Status(const codec::Any& options, Context& context, const std::string& brief,
                       const TaskLoop& task_loop)>
      assist;

  // Null if it may run on any template.
  std::function<std::optional<std::vector<std::string>>(const codec::Any& options)> templates;
  std::function<bool(const codec::Any& options)> reaches_real_hosts;
  // Takes out the options that only the job's owner may see. Returns whether any had a value.
  std::function<bool(codec::Any& options)> erase_secrets;

  // Reads a report.json of this release or an earlier one.
  std::function<Expected<ReportPtr>(std::string_view text)> read_report;
  std::function<bool(std::string_view name)> is_report_file;  // report.json and report.html are.
};

using Kinds = std::vector<Kind>;

Expected<const Kind*> FindKind(const Kinds& kinds, std::string_view name);  // Or kBadInput.

// The report.json of a job of that kind. kConflict if it is damaged.
Expected<ReportPtr> ReadReportFile(const Kind& kind, const Fd& file);

}  // namespace blastcell::jobs
