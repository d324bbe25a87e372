#include "behaviour/listing.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "behaviour/recorder.h"
#include "report/terminal.h"

namespace blastcell::behaviour {
namespace {

constexpr size_t kMaxListedFiles = 25'000;
constexpr size_t kMaxListedSockets = 10'000;
constexpr size_t kMaxListedRefusals = 100;
constexpr size_t kMaxListedReads = 2'000;
constexpr size_t kPreviewBytes = 500;

model::Run Listed(const Outcome& run) {
  return {.ending = run.ending,
          .exit_code = run.exit_code,
          .signal = run.signal,
          .stdout_ = ValidUtf8(run.out),
          .stderr_ = ValidUtf8(run.err),
          .duration_ms = run.duration_ms};
}

model::Process Listed(const Process& process) {
  model::Process entry{.id = process.id,
                       .parent = IdOrNull(process.parent),
                       .pid = process.pid,
                       .uid = process.uid,
                       .euid = process.euid,
                       .exe = ValidUtf8(process.exe),
                       .cwd = ValidUtf8(process.cwd),
                       .origin = process.origin,
                       .forked = process.forked,
                       .start_ms = process.start_ms,
                       .end_ms = process.end_ms};
  for (const std::string& word : process.argv) entry.argv.push_back(ValidUtf8(word));
  if (const auto status = process.wait_status) {
    if (WIFEXITED(*status)) {
      entry.exit_code = WEXITSTATUS(*status);
    } else {
      entry.signal = WTERMSIG(*status);
    }
  }
  if (process.argv_cut) entry.argv_cut = true;
  if (!process.emulator.empty()) entry.emulator = ValidUtf8(process.emulator);
  if (!process.alias.empty()) entry.alias = ValidUtf8(process.alias);
  return entry;
}

model::ChangedType TypeOfMode(uint32_t mode) {
  using enum model::ChangedType;
  if (S_ISREG(mode) || (mode & S_IFMT) == 0) return kFile;
  return S_ISDIR(mode) ? kFolder : S_ISLNK(mode) ? kLink : kSpecial;
}

std::string Prefixed(char sign, const std::string& text) {
  std::string lines;
  for (const std::string& line : Split(report::Shorten(text, kPreviewBytes), '\n')) {
    if (!line.empty()) lines += Cat(sign, ValidUtf8(line), '\n');
  }
  return lines;
}

model::FileChange Listed(const FileChange* changed) {
  const FileChange& file = *changed;
  model::FileChange entry{
      .path = ValidUtf8(file.path),
      .change = file.change,
      .type = TypeOfMode(file.mode),
      .source = file.on_disk ? model::ChangeSource::kDisk : model::ChangeSource::kTrace,
      .transient = file.transient,
      .process = IdOrNull(file.process),
      .size = file.size,
      .uid = file.uid};
  if (file.process != 0) entry.time_ms = file.time_ms;
  if (file.content) {
    entry.sha256 = file.content->sha256;
    entry.stored = file.content->name;
  }
  if ((file.mode & 07777) != 0) entry.mode = fmt::format("{:04o}", file.mode & 07777);
  if (file.mtime) entry.mtime = FormatTime(std::clamp<int64_t>(*file.mtime, 0, INT32_MAX) * 1000);
  if (!file.aspects.empty()) entry.aspects = file.aspects;
  if (!file.target.empty()) entry.target = ValidUtf8(file.target);
  if (file.added.empty() && file.removed.empty()) return entry;
  if (file.change == model::ChangeKind::kModified && file.on_disk) {
    entry.diff = Prefixed('-', file.removed) + Prefixed('+', file.added);
  } else {
    entry.preview = ValidUtf8(report::Shorten(file.added, kPreviewBytes));
  }
  return entry;
}

model::SocketUse Listed(const SocketEvent& event) {
  return {.process = IdOrNull(event.process),
          .action = event.action,
          .protocol = event.protocol,
          .address = ValidUtf8(event.address),
          .port = event.port,
          .count = event.count,
          .time_ms = event.time_ms};
}

void ListRefusals(Listing& listing, const Activity& activity) {
  std::set<std::string> seen;
  const auto add = [&](const auto& event) {
    if (!IsRefusal(event.error)) return;
    const std::string text = ValidUtf8(Describe(event));
    if (seen.insert(text).second && listing.refusals.size() < kMaxListedRefusals) {
      listing.refusals.push_back({IdOrNull(event.process), text});
    }
  };
  std::ranges::for_each(activity.calls, add);
  std::ranges::for_each(activity.files, add);
  if (seen.size() > listing.refusals.size()) {
    listing.notes.push_back(Cat("only the first ", listing.refusals.size(), " of ", seen.size(),
                                " refusals are listed"));
  }
}

// Every program reads its libraries and modules, which would bury the rest.
void ListReads(Listing& listing, const Activity& activity) {
  std::set<std::string_view> seen;
  std::vector<model::FileRead>& reads = listing.reads.emplace();
  for (const FileEvent& event : activity.files) {
    const bool loads = event.path.starts_with("/usr/") || event.path == "/etc/ld.so.cache";
    if (event.op != FileEvent::Op::kRead || event.error != 0 || loads) continue;
    if (seen.insert(event.path).second && reads.size() < kMaxListedReads) {
      reads.push_back({ValidUtf8(event.path), IdOrNull(event.process), event.time_ms});
    }
  }
  if (seen.size() > reads.size()) {
    listing.notes.push_back(
        Cat("only the first ", reads.size(), " of ", seen.size(), " files read are listed"));
  }
}

void MarkGapsInTrace(model::Coverage& coverage, const Activity& activity) {
  if (activity.lost_events > 0) {
    coverage.MarkIncomplete(Cat(activity.lost_events, " events were lost in the guest"));
  }
  if (activity.dropped_events > 0) {
    coverage.MarkIncomplete(Cat(activity.dropped_events, " events were cut, past the caps of ",
                                Recorder::kMaxProcesses, " processes, ", Recorder::kMaxEvents,
                                " events and ", FormatSize(Recorder::kMaxTextBytes), " of text"));
  }
  for (const CallEvent& call : activity.calls) {
    if (call.error == ENOSPC) coverage.MarkIncomplete("the sample ran out of disk space");
  }
}

}  // namespace

Listing List(const Run& run, const Activity& activity, const Changes& changes) {
  Listing listing;
  listing.run = Listed(run);
  listing.notes = run.notes;
  for (const std::string& problem : run.problems) listing.MarkIncomplete(problem);
  for (const std::string& problem : changes.problems) listing.MarkIncomplete(problem);
  MarkGapsInTrace(listing, activity);
  const auto fill = [&](const char* name, auto& list, const auto& all, size_t limit) {
    if (all.size() > limit) {
      listing.MarkIncomplete(Cat("the list of ", name, " was cut at ", limit, " of ", all.size()));
    }
    for (size_t i = 0; i < std::min(all.size(), limit); ++i) list.push_back(Listed(all[i]));
  };
  fill("processes", listing.processes, activity.processes, SIZE_MAX);
  fill("files", listing.files, changes.All(), kMaxListedFiles);
  fill("sockets", listing.sockets, activity.sockets, kMaxListedSockets);
  ListRefusals(listing, activity);
  ListReads(listing, activity);
  if (changes.unkept > 0) {
    listing.notes.push_back(
        Cat("the content of at least ", report::Count(changes.unkept, "file"), " was not kept"));
  }
  return listing;
}

}  // namespace blastcell::behaviour
