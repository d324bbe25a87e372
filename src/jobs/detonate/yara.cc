#include "jobs/detonate/yara.h"

#include <fcntl.h>

#include <algorithm>

#include "base/text.h"
#include "behaviour/rules/signatures.h"

namespace blastcell::detonate {
namespace {
constexpr size_t kMaxYaraMatches = 1000;  // In one file.

// Reads the reply to a file of rules. Nothing is included, since every file is loaded anyway; so an
// included file that was not given would be left out unnoticed.
Status CheckIncludes(Helper& helper, const std::vector<Path>& files) {
  while (const std::optional<YaraInclude> included = TRY(helper.Next<YaraInclude>())) {
    const Path name = Path(included->path).filename();
    if (std::ranges::count(files, name, &Path::filename) > 0) continue;
    return Fail(Fault::kBadInput, "they include ", Printable(included->path),
                ", which is not among the .yar and .yara files given; give their folder");
  }
  return {};
}

// Numbers run to 100, or to 10 or less. The top of a short scale cannot be told from its bottom.
model::Severity SeverityOf(const std::string& level) {
  using enum model::Severity;
  if (const std::optional<int64_t> number = ParseInteger(level)) {
    if (*number <= 10) return *number >= 8 ? kHigh : kMedium;
    return *number >= 75 ? kHigh : *number >= 40 ? kMedium : kLow;
  }
  if (level == "high" || level == "critical") return kHigh;
  return level == "low" || level.starts_with("info") ? kLow : kMedium;
}

}  // namespace

Expected<Yara> Yara::Load(const Path& folder) {
  const std::vector<Path> files = TRY(behaviour::RuleFiles(folder, {".yar", ".yara"}));
  if (files.empty())
    return Fail(Fault::kBadInput, "there is no .yar or .yara file among the YARA rules");
  Helper helper = TRY(Helper::Start("scan", "yara"));
  for (const Path& path : files) {
    const std::string name = path.lexically_relative(folder);
    const Fd file = TRY(OpenFile(path, O_RDONLY));
    TRY(helper.Ask(wire::Encode(ScanRequest{name, true}), std::array{file.get()}));
    if (const Status added = CheckIncludes(helper, files); !added) {
      return Within("the YARA rules " + Printable(name), added.error());
    }
  }
  return Yara(std::move(helper));
}

void Yara::Scan(const Expected<Fd>& file, const Subject& subject, Report& report) {
  const auto scan = [&](const Fd& fd) { return AddMatches(fd.get(), subject, report.signatures); };
  report.Tolerate("YARA cannot scan " + subject.what, file.and_then(scan));
}

Status Yara::AddMatches(int file, const Subject& subject,
                        std::vector<model::Signature>& signatures) {
  TRY(helper_.Ask(wire::Encode(ScanRequest{subject.path}), std::array{file}));
  for (size_t count = 0;; ++count) {
    const std::optional<YaraMatch> match = TRY(helper_.Next<YaraMatch>());
    if (!match) return {};
    if (count == kMaxYaraMatches) break;
    const behaviour::Rule rule{.id = "yara:" + match->rule,
                               .title = "Matches the YARA rule " + match->rule,
                               .description = match->description,
                               .author = match->author,
                               .severity = SeverityOf(match->severity),
                               .source = model::RuleSource::kYara};
    const std::string strings = match->strings.empty() ? "" : ": " + Join(match->strings, ", ");
    behaviour::AddMatch(signatures, rule,
                        {.process = subject.process, .text = Cat("in ", subject.what, strings)});
  }
  TRY(helper_.Finish());
  return Fail(Fault::kLab, "only the first ", kMaxYaraMatches, " rules that match it are listed");
}

}  // namespace blastcell::detonate
