#include "jobs/triage/judge/output_search.h"

#include <re2/re2.h>

#include "base/cat.h"
#include "base/for_re2.h"
#include "base/text.h"

namespace blastcell::triage {
namespace {

constexpr size_t kContext = 64 << 10;  // The longest text that is found, and line that is whole.
constexpr size_t kShown = 100;         // On each side of a match.

std::shared_ptr<const RE2> Compile(const std::string& pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return std::make_shared<RE2>("(?m)" + pattern, options);
}

// `before` and `after` are the rest of the match's line.
bool IsStatement(std::string_view previous_line, std::string_view before, std::string_view after) {
  // Python and Node print the line of source that failed below its place.
  static const RE2 kPlace(R"(\s*File ".*", line \d+.*|(/|file://|\[eval\]).*:\d+)", RE2::Latin1);
  static const RE2 kQuotes(
      R"(^(\++ |> (GET|POST|PUT) )|\b(echo|printf|print|puts|console\.log)( +-\w+)?([ (+]|%20)+["']?$)",
      RE2::Latin1);
  static const RE2 kDenies(
      R"((?i)(((^|[^a-z])(not|no|non|never)|n't)( (be|longer|appear to be|seem to be))?[ _-]+|(^|[^a-z])(in|un|non))$)",
      RE2::Latin1);
  static const RE2 kAnswersNo(R"((?i)^["']?\s*[:=?]+\s*(false|no)\s*($|[,}]))", RE2::Latin1);
  return !RE2::FullMatch(ForRe2(previous_line), kPlace) &&
         !RE2::PartialMatch(ForRe2(before), kQuotes) &&
         !RE2::PartialMatch(ForRe2(before), kDenies) &&
         !RE2::PartialMatch(ForRe2(after), kAnswersNo);
}

std::string_view LastLine(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

}  // namespace

OutputSearch OutputSearch::ForText(std::string_view text) {
  return ForPattern(RE2::QuoteMeta(ForRe2(text)));
}

OutputSearch OutputSearch::ForPattern(const std::string& pattern) {
  OutputSearch search;
  search.pattern_ = Compile(pattern);
  return search;
}

std::string OutputSearch::FaultOf(const std::string& pattern) { return Compile(pattern)->error(); }

void OutputSearch::Add(std::string_view bytes) {
  if (line_) return;
  text_ += bytes;
  if (text_.size() < 4 * kContext) return;
  Search(text_.size() - kContext);
  text_.erase(0, text_.size() - 3 * kContext);
  from_ = kContext;
}

void OutputSearch::End() { Search(text_.size()); }

// For matches that start before `end`. What lies around them is only their context.
void OutputSearch::Search(size_t end) {
  const std::string_view text = text_;
  re2::StringPiece match;
  for (size_t at = from_;
       !line_ && at <= end &&
       pattern_->Match(ForRe2(text), at, text.size(), RE2::UNANCHORED, &match, 1);) {
    const size_t start = match.data() - text.data();
    if (start > end) return;
    at = start + std::max<size_t>(match.size(), 1);
    const size_t near = std::min<size_t>(start, 1024);
    std::string_view earlier = text.substr(start - near, near);
    const std::string_view before = LastLine(earlier);
    earlier.remove_suffix(std::min(earlier.size(), before.size() + 1));
    std::string_view after = text.substr(start + match.size(), kShown);
    after = after.substr(0, after.find('\n'));
    if (!IsStatement(LastLine(earlier), before, after)) continue;
    line_ = Printable(Trim(Cat(before.substr(before.size() - std::min(before.size(), kShown)),
                               text.substr(start, std::min(match.size(), 2 * kShown)), after)));
  }
}

}  // namespace blastcell::triage
