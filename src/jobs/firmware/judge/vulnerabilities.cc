#include "jobs/firmware/judge/vulnerabilities.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"

namespace blastcell::firmware {
namespace {

// An image may claim any number of components.
constexpr size_t kMaxChecked = 200;
constexpr size_t kMaxFound = 50000;

// Sorts 2.79rc1 before 2.79, and that before 2.79a. OpenSSH's 8.1p1 is 8.1, and 1.2.0 is 1.2.
std::tuple<std::vector<int64_t>, int, std::string> OrderOf(const std::string& version) {
  static const RE2 kParts(R"(v?([\d.]*\d)?[-_.]?(?:p\d+|(.*)))");
  static const RE2 kPreRelease(R"((rc|alpha|beta|pre|test|dev).*|[ab]\d+)");
  std::string dotted, suffix;
  RE2::FullMatch(Lower(version), kParts, &dotted, &suffix);
  std::vector<int64_t> numbers;
  for (const std::string& part : Split(dotted, '.')) {
    numbers.push_back(ParseInteger(part).value_or(0));
  }
  while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
  return {numbers, RE2::FullMatch(suffix, kPreRelease) ? 0 : 1, suffix};
}

bool Covers(const FeedRange& range, const std::string& version) {
  const auto ours = OrderOf(version);
  return (!range.from || ours >= OrderOf(*range.from)) &&
         (!range.after || ours > OrderOf(*range.after)) &&
         (!range.through || ours <= OrderOf(*range.through)) &&
         (!range.before || ours < OrderOf(*range.before));
}

Exposure ExposureOf(const device::Process& process, const std::vector<Service>& services) {
  Exposure most = Exposure::kRunning;
  for (const Service& service : services) {
    const bool is_client =
        service.protocol == Protocol::kUdp && service.port >= kFirstEphemeralPort;
    if (service.process != process.name || service.lan == Reach::kNotBound || is_client) continue;
    most = std::max(most, service.wan == Reach::kOpen ? Exposure::kWan : Exposure::kListening);
  }
  return most;
}

}  // namespace

void JudgeExposure(const std::vector<device::Process>& processes, Report& report) {
  if (!report.components || processes.empty()) return;
  for (Component& component : *report.components) {
    const std::vector<std::string>& files = ItemsOf(component.files);
    // Ours has taken the kernel's place, but on the real device it runs.
    if (component.name == "linux" || component.name == "kernel") {
      component.exposure = Exposure::kRunning;
    } else if (!files.empty()) {
      Exposure most = Exposure::kNotRunning;
      for (const device::Process& process : processes) {
        // A filesystem other than the root is mounted somewhere within it.
        const auto is_it = [](const std::string& mapped, const std::string& file) {
          return mapped.ends_with(file);
        };
        if (std::ranges::find_first_of(process.files, files, is_it) == process.files.end())
          continue;
        most = std::max(most, ExposureOf(process, ItemsOf(report.services)));
      }
      component.exposure = most;
    }
  }
}

void JudgeVulnerabilities(const std::optional<Feed>& feed, Report& report) {
  report.feed.emplace();
  report.vulnerabilities.reset();
  if (!feed) return;
  report.feed.emplace(static_cast<const FeedSummary&>(*feed));
  std::vector<Vulnerability>& found = report.vulnerabilities.emplace();
  for (size_t checked = 0; const Component& component : ItemsOf(report.components)) {
    std::map<std::string, std::string> versions;  // By product.
    for (const std::string& cpe : ItemsOf(component.cpes)) {
      const std::vector<std::string> parts = Split(cpe, ':');
      if (parts.size() > 5) versions[Cat(parts[2], ":", parts[3], ":", parts[4])] = parts[5];
    }
    if (versions.empty()) continue;
    if (++checked > kMaxChecked || found.size() > kMaxFound) {
      report.MarkIncomplete(Cat("the search for vulnerabilities stops after ", kMaxChecked,
                                " components or ", kMaxFound, " matches"));
      break;
    }
    const auto names_it = [&](const FeedRange& range) {
      const auto version = versions.find(range.product);
      return version != versions.end() && Covers(range, version->second);
    };
    for (const FeedRecord& record : feed->kept) {
      if (std::ranges::none_of(record.ranges, names_it)) continue;
      found.push_back({record.id, component.name, component.version, record.score,
                       component.exposure, record.summary});
    }
  }
  // What is not known to be idle may be running.
  std::ranges::stable_sort(found, std::greater(), [](const Vulnerability& one) {
    return std::pair(one.exposure.value_or(Exposure::kRunning), one.score.value_or(0));
  });
}

}  // namespace blastcell::firmware
