#include "jobs/triage/evidence_store.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "engine/templates/inputs.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxCollected = 20;
constexpr size_t kMaxNetworkFiles = 30;

// Gives tcpdump a moment to write the last packets.
void AwaitCapture(sandbox::Sandbox& guest) {
  uint64_t size = 24;  // The file's header.
  for (int round = 0; round < 10; ++round) {
    const auto file = sandbox::StatFile(guest, kLoopbackCapture);
    if (!file || file->size == size) return;
    size = file->size;
    std::this_thread::sleep_for(100ms);
  }
}

std::string PlainName(std::string_view hostile) {
  std::string name(hostile.substr(0, 60));
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || (isalnum(c) == 0 && c != '.'); }, '_');
  return name;
}

}  // namespace

void EvidenceStore::Add(KeptAttempt& kept, const std::string& name,
                        const std::function<Status(const Sink&)>& produce) {
  // Spooled first, so that a slow guest does not hold up the other attempts.
  const auto store = [&]() -> Status {
    const Fd spool = TRY(UnnamedFile(scratch_));
    TRY(produce(SinkTo(spool.get())));
    if (lseek(spool.get(), 0, SEEK_SET) != 0) return FailErrno("lseek");
    const std::lock_guard lock(mutex_);
    const report::StoredFile file = TRY(writer_.Add([&](const Sink& sink) {
      return Pump(SourceFrom(spool.get()), sink).map([](uint64_t) {});
    }));
    kept.files.push_back({.name = name, .sha256 = file.sha256, .size = file.size});
    return {};
  };
  if (const Status stored = store(); !stored) {
    kept.missing.push_back(Cat(name, ": ", Printable(stored.error().message)));
  }
}

void EvidenceStore::Adopt(KeptAttempt& kept, const EvidenceStore& from) {
  for (const EvidenceFile& stored : std::exchange(kept.files, {})) {
    Add(kept, stored.name, [&](const Sink& sink) -> Status {
      const Fd file = TRY(OpenFile(from.PathOf(stored), O_RDONLY));
      return Pump(SourceFrom(file.get()), sink).map([](uint64_t) {});
    });
  }
}

void EvidenceStore::AddBytes(KeptAttempt& kept, const std::string& name, std::string_view bytes) {
  Add(kept, name, [&](const Sink& sink) { return sink(bytes); });
}

void EvidenceStore::AddGuestFile(KeptAttempt& kept, const std::string& name,
                                 sandbox::Sandbox& guest, const std::string& path) {
  Add(kept, name, [&](const Sink& sink) {
    return sandbox::GetFile(guest, path, sink, kLimits.file_bytes).map([](uint64_t) {});
  });
}

Status EvidenceStore::AddNetwork(KeptAttempt& kept, const std::string& prefix,
                                 const sandbox::Sandbox& guest) {
  const auto link = guest.Network();
  if (!link) return Fail(Fault::kLab, "it is gone");
  const TempFolder saved = TRY(TempFolder::Create(scratch_));
  TRY(link->SaveEvidence(saved.path()));
  std::vector<std::string> names = TRY(templates::ListTree(saved.path()));
  std::ranges::stable_partition(names,
                                [](const auto& name) { return !name.starts_with("bodies"); });
  if (names.size() > kMaxNetworkFiles) {
    kept.missing.push_back(Cat(prefix, "bodies: all past the first ", kMaxNetworkFiles, " files"));
    names.resize(kMaxNetworkFiles);
  }
  for (const std::string& name : names) {
    if (std::filesystem::is_directory(saved.path() / name)) continue;
    const Fd file = TRY(OpenFile(saved.path() / name, O_RDONLY));
    Add(kept, prefix + name,
        [&](const Sink& sink) { return Pump(SourceFrom(file.get()), sink).map([](uint64_t) {}); });
  }
  return {};
}

void EvidenceStore::AddCollected(KeptAttempt& kept, const Attempt& attempt) {
  std::vector<std::string> paths;
  for (const std::string& path : attempt.prepared().version.collect) {
    const auto info = sandbox::StatFile(attempt.target(), path);
    if (info && S_ISREG(info->mode)) paths.push_back(path);
    if (!info || !S_ISDIR(info->mode)) continue;
    const auto listed = sandbox::ListFolder(attempt.target(), path);
    for (const sandbox::FileInfo& file : listed.value_or(std::vector<sandbox::FileInfo>())) {
      if (S_ISREG(file.mode)) paths.push_back(Cat(path, "/", file.name));
    }
  }
  if (paths.size() > kMaxCollected) {
    kept.missing.push_back(Cat("collected: all past the first ", kMaxCollected, " files"));
    paths.resize(kMaxCollected);
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string name = PlainName(Path(paths[i]).filename().string());
    AddGuestFile(kept, Cat("collected/", i + 1, "-", name), attempt.target(), paths[i]);
  }
}

void EvidenceStore::Collect(const Attempt& attempt, const std::string& core, KeptAttempt& kept) {
  const PreparedVersion& prepared = attempt.prepared();
  sandbox::Sandbox& target = attempt.target();
  std::ranges::move(attempt.Cuts(), std::back_inserter(kept.missing));
  AddBytes(kept, "output.log", attempt.transcript().log);
  AddBytes(kept, "dmesg.log",
           Printable(ReplaceAll(attempt.evidence().console, "\r\n", "\n"), true));
  if (!attempt.backtrace().empty()) AddBytes(kept, "backtrace.txt", attempt.backtrace());
  for (const sandbox::Sandbox* guest : {&target, attempt.peer()}) {
    const Status added =
        guest ? AddNetwork(kept, guest == &target ? "" : "peer/", *guest) : Status();
    if (!added) kept.missing.push_back("the network's record: " + added.error().message);
  }
  if (attempt.evidence().kernel_died) {
    kept.missing.emplace_back("the files in the guest: its kernel has crashed");
    return;
  }
  AwaitCapture(target);
  AddGuestFile(kept, "loopback.pcap", target, kLoopbackCapture);
  if (prepared.sweep.spec.strace)
    AddGuestFile(kept, "strace.log", target, "/var/triage/strace.log");
  for (const templates::Service& service : prepared.stage.services) {
    if (service.start) AddGuestFile(kept, Path(service.Log()).filename(), target, service.Log());
  }
  if (!core.empty()) AddGuestFile(kept, "core", target, core);
  AddCollected(kept, attempt);
}

}  // namespace blastcell::triage
