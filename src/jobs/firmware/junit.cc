#include "jobs/firmware/junit.h"

#include <fmt/format.h>

#include <map>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::firmware {

std::string JUnit(const Json& report) {
  const std::string suite = EscapeHtml(Text(Member(report, "image"), "name"));
  std::map<std::string, int> counts;
  std::string body;
  for (const Json& one : Member(report, "cases")) {
    const std::string result = Text(one, "result");
    body += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}">)", suite,
                        EscapeHtml(Text(one, "name")), Real(one, "duration_ms") / 1000);
    if (result != "passed") {
      const std::string tag = result == "error" || result == "skipped" ? result : "failure";
      ++counts[tag];
      body += fmt::format(R"(<{0} message="{1}: {2}">{3}</{0}>)", tag, result,
                          EscapeHtml(Text(one, "reason")), EscapeHtml(Text(one, "request")));
    }
    body += "</testcase>\n";
  }
  return Cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"", suite, "\" tests=\"",
             Member(report, "cases").size(), "\" failures=\"", counts["failure"], "\" errors=\"",
             counts["error"], "\" skipped=\"", counts["skipped"], "\">\n", body, "</testsuite>\n");
}

}  // namespace blastcell::firmware
