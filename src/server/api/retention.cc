#include "server/api/retention.h"

#include <algorithm>

#include "base/steady_clock.h"
#include "base/stoppable_sleep.h"
#include "jobs/folder.h"
#include "jobs/record.h"

namespace blastcell::api {
namespace {

// When each ended, and its id; the newest first.
Expected<std::vector<std::pair<int64_t, std::string>>> EndedJobs(jobs::Runner& runner) {
  std::vector<std::pair<int64_t, std::string>> ended;
  constexpr int64_t kPage = 500;  // Few records are held at a time.
  for (store::Query page{.newest_first = true, .limit = kPage};; page.offset += kPage) {
    const std::vector<jobs::Record> records = TRY(runner.List(page));
    for (const jobs::Record& record : records) {
      if (const auto time = record.SteadyEnd()) ended.emplace_back(*time, record.id);
    }
    if (records.empty()) break;  // A damaged record shortens a page that is not the last.
  }
  std::ranges::sort(ended, std::greater<>());
  // A job that is submitted during the walk makes it meet another twice.
  ended.erase(std::unique(ended.begin(), ended.end()), ended.end());
  return ended;
}

}  // namespace

Expected<sandbox::Freed> CollectGarbage(Services& services) {
  // A damaged record or a full disk can prevent this, and must not keep the rest from being freed.
  const Status pruned = services.jobs.Generations().and_then(
      [&](const std::vector<std::string>& in_use) { return services.catalog.Prune(in_use); });
  sandbox::Freed freed = TRY(services.lab.Collect());
  if (!pruned) freed.notes.push_back("old generations were kept: " + pruned.error().message);
  return freed;
}

Retention::Retention(Services& services, Limits limits) : services_(services), limits_(limits) {
  if (limits.days == 0 && limits.megabytes == 0) return;
  sweeper_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); SleepUnlessStopped(stop, 1min)) {
      if (const Status swept = Sweep(stop); !swept) Log("retention: ", swept.error().message);
    }
  });
}

uint64_t Retention::SizeOf(const std::string& id) {
  const auto [known, is_new] = sizes_.try_emplace(id, 0);
  if (!is_new) return known->second;
  if (const auto files = services_.jobs.Evidence(id)) {
    for (const jobs::EvidenceFile& file : *files) known->second += file.size;
  }
  const Path inputs = jobs::Folder(services_.settings.home, id).inputs();
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(inputs, error), end; at != end;
       at.increment(error)) {
    if (const uint64_t size = at->file_size(error); !error) known->second += size;
  }
  return known->second;
}

Status Retention::Sweep(const std::stop_token& stop) {
  const int64_t now = SteadyMillis();
  uint64_t total = 0;
  size_t removed = 0;
  for (const auto& [ended_at, id] : TRY(EndedJobs(services_.jobs))) {
    if (stop.stop_requested()) return {};
    if (limits_.megabytes != 0) total += SizeOf(id);
    const Millis age(now - ended_at);
    const bool too_old = limits_.days != 0 && age > std::chrono::days(limits_.days);
    const bool too_much = total > static_cast<uint64_t>(limits_.megabytes) << 20;
    if (age < kGrace || !(too_old || too_much)) continue;
    const Status gone = services_.jobs.Remove(id);
    if (!gone && gone.error().fault != Fault::kNotFound) return gone;
    sizes_.erase(id);
    ++removed;
  }
  if (removed == 0) return {};
  Log("retention: deleted ", removed, " jobs");
  TRY(CollectGarbage(services_));
  return {};
}

}  // namespace blastcell::api
