#include "jobs/detonate/judge/narrative.h"

#include <set>

#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::Count;
constexpr size_t kMaxFindings = 5;
constexpr size_t kMaxEvidenceBytes = 240;

std::string DescribeTraffic(const model::Traffic& traffic) {
  std::set<std::string> hosts;
  uint64_t bytes = 0;
  for (const model::Connection& entry : traffic.connections) {
    if (entry.service != "dns") hosts.insert(HostOf(entry));
    bytes += entry.data_size;
  }
  for (const model::HttpExchange& entry : traffic.http) bytes += entry.body_size;
  for (const model::Mail& entry : traffic.smtp) bytes += entry.message_size;
  for (const model::Transfer& entry : traffic.transfers) {
    if (entry.direction == model::Direction::kUpload) bytes += entry.content_size;
  }
  if (hosts.empty()) return traffic.dns.empty() ? "used no network" : "only looked up names";
  return Cat("contacted ", hosts.size() == 1 ? *hosts.begin() : Count(hosts.size(), "host"),
             bytes == 0 ? "" : Cat(", sending ", FormatSize(bytes)));
}

std::string DescribeCounts(const Report& report) {
  size_t files = 0;
  uint64_t bytes = 0;
  for (const model::FileChange& file : report.files) {
    if (file.type == model::ChangedType::kFolder) continue;
    ++files;
    if (file.change != model::ChangeKind::kDeleted) bytes += file.size.value_or(0);
  }
  return Cat("It ran as ", Count(report.processes.size(), "process"), ", changed ",
             files == 0 ? "no file" : Count(files, "file"),
             bytes == 0 ? "" : Cat(" (", FormatSize(bytes), ')'), " and ",
             DescribeTraffic(report.traffic()), '.');
}

}  // namespace

std::vector<std::string> Narrate(const Report& report) {
  std::vector<std::string> sentences;
  std::set<std::string_view> told;
  for (const model::Signature& signature : report.signatures) {
    if (signature.severity < model::Severity::kMedium || sentences.size() == kMaxFindings) break;
    if (signature.evidence.empty() || !told.insert(signature.evidence[0].text).second) continue;
    const std::string first = report::Shorten(signature.evidence[0].text, kMaxEvidenceBytes);
    sentences.push_back(ValidUtf8(
        Cat(signature.title, ": ", first,
            signature.matches > 1 ? Cat(" (", signature.matches, " matches)") : "", '.')));
  }
  if (!report.processes.empty()) sentences.push_back(DescribeCounts(report));
  return sentences;
}

}  // namespace blastcell::detonate
