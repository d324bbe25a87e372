#include "detonate/rules/yara.h"

#include <fcntl.h>

#include "base/text.h"
#include "detonate/rules/signatures.h"

namespace blastcell::detonate {
namespace {
constexpr size_t kMaxMatches = 1000;  // In one file.
}

Expected<Yara> Yara::Load(const Path& folder) {
  const std::vector<Path> files = TRY(RuleFiles(folder, {".yar", ".yara"}));
  if (files.empty())
    return Fail(Fault::kBadInput, "there is no .yar or .yara file among the YARA rules");
  Helper helper = TRY(Helper::Start("scan", "yara"));
  for (const Path& path : files) {
    const std::string name = path.lexically_relative(folder);
    const Fd file = TRY(OpenFile(path, O_RDONLY));
    TRY(helper.Ask(wire::Encode(ScanRequest{name, true}), std::array{file.get()}));
    if (const Status added = helper.Finish(); !added) {
      return Within("the YARA rules " + Printable(name), added.error());
    }
  }
  return Yara(std::move(helper));
}

Status Yara::Scan(int file, const std::string& what, int process, Json& signatures) {
  TRY(helper_.Ask(wire::Encode(ScanRequest()), std::array{file}));
  for (size_t count = 0; count < kMaxMatches; ++count) {
    const std::optional<YaraMatch> match = TRY(helper_.Next<YaraMatch>());
    if (!match) break;
    const std::string& level = match->severity;
    const Rule rule{.id = "yara:" + match->rule,
                    .title = "Matches the YARA rule " + match->rule,
                    .description = match->description,
                    .author = match->author,
                    .severity = level == "high" || level == "critical" ? "high"
                                : level == "low"                       ? "low"
                                                                       : "medium",
                    .source = "yara"};
    const std::string strings = match->strings.empty() ? "" : ": " + Join(match->strings, ", ");
    AddMatch(signatures, rule, {.process = process, .text = Cat("in ", what, strings)});
  }
  return helper_.Finish();
}

}  // namespace blastcell::detonate
