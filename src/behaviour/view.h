#pragma once
#include <string>
#include <vector>

#include "model/behaviour.h"
#include "report/html.h"

// What a terminal summary and a page have in common. Text is not yet Printable.
namespace blastcell::behaviour {

struct TreeLine {
  const model::Process* process;
  std::string branches;  // Such as "│  └─ ".
  size_t depth = 0;
};
// The first `limit` processes in tree order, without the forks that did nothing but fork.
std::vector<TreeLine> ProcessTree(const model::Behaviour& behaviour, size_t limit,
                                  size_t& left_out);

report::Tone SeverityTone(model::Severity severity);
report::Html SeverityBadge(model::Severity severity);
std::string CommandLine(const model::Process& process);
std::string ProcessRemarks(const model::Process& process);  // "root, exit 1".
std::string DescribeChange(const model::FileChange& file);  // "created, deleted".
std::string DescribePath(const model::FileChange& file, size_t bytes = SIZE_MAX);  // "/tmp/a/".
// Defangs URLs, and each of `hosts`, in a line of prose.
std::string DefangWithin(std::string_view text, const std::vector<std::string>& hosts);

}  // namespace blastcell::behaviour
