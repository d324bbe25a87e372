#include "jobs/firmware/output/junit.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"

namespace blastcell::firmware {
namespace {

// For a case that did not pass.
std::string ElementFor(CaseResult result) {
  if (result == CaseResult::kError) return "error";
  return result == CaseResult::kSkipped ? "skipped" : "failure";
}

}  // namespace

std::string JUnit(const Report& report) {
  const std::string suite = EscapeHtml(ImageName(report));
  std::map<std::string, int> counts;
  std::string body;
  for (const CaseReport& one : ItemsOf(report.cases)) {
    body += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}">)", suite,
                        EscapeHtml(one.name), static_cast<double>(one.duration_ms) / 1000);
    if (one.result != CaseResult::kPassed) {
      const std::string element = ElementFor(one.result);
      ++counts[element];
      body +=
          fmt::format(R"(<{0} message="{1}: {2}">{3}</{0}>)", element, codec::WordFor(one.result),
                      EscapeHtml(one.reason), EscapeHtml(one.request.value_or("")));
    }
    body += "</testcase>\n";
  }
  return Cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"", suite, "\" tests=\"",
             ItemsOf(report.cases).size(), "\" failures=\"", counts["failure"], "\" errors=\"",
             counts["error"], "\" skipped=\"", counts["skipped"], "\">\n", body, "</testsuite>\n");
}

}  // namespace blastcell::firmware
