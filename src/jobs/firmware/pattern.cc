#include "jobs/firmware/pattern.h"

#include <re2/re2.h>

namespace blastcell::firmware {
namespace {

RE2::Options BytesAndQuiet() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return options;
}

}  // namespace

std::string PatternMistake(const std::string& pattern) {
  return RE2(pattern, BytesAndQuiet()).error();
}

std::optional<std::string> Search(const std::string& pattern, const std::string& bytes) {
  const RE2 compiled(pattern, BytesAndQuiet());
  const int last = compiled.NumberOfCapturingGroups() > 0 ? 1 : 0;
  re2::StringPiece groups[2];
  if (!compiled.Match(bytes, 0, bytes.size(), RE2::UNANCHORED, groups, last + 1)) return {};
  return std::string(groups[last]);
}

}  // namespace blastcell::firmware
