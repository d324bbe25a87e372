#include "jobs/detonate/memory.h"

#include <fcntl.h>

#include "base/text.h"
#include "behaviour/recorder.h"
#include "engine/sandbox/guest.h"
#include "jobs/detonate/helpers/client.h"
#include "jobs/guest.h"
#include "report/evidence.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxKernelFileBytes = 64 << 20;
constexpr size_t kMaxSymbolsBytes = 128 << 20;

Memory& MemoryOf(Report& report) {
  return report.memory ? *report.memory : report.memory.emplace();
}

Expected<std::string> MakeSymbols(jobs::Context& context, const sandbox::SnapshotPtr& origin) {
  context.progress("making Volatility's symbols for this kernel (first use only)");
  const jobs::Guest guest = TRY(jobs::StartGuest(context, origin, {.ttl = 1h}));
  std::vector<Fd> files;
  std::vector<int> fds;
  for (const char* path : {"/sys/kernel/btf/vmlinux", "/proc/kallsyms", "/proc/version"}) {
    const sandbox::Result read = TRY(sandbox::RunCommand(
        *guest, {.argv = {"cat", path}, .timeout_ms = 900'000}, kMaxKernelFileBytes));
    if (sandbox::ExitStatus(read.ending) != 0 || read.cut) {
      return Fail(Fault::kLab, "cannot read the guest's ", path);
    }
    Fd file = TRY(MemoryFile(read.out));
    fds.push_back(files.emplace_back(std::move(file)).get());
  }
  Helper helper = TRY(Helper::Start("symbols", "isf"));
  TRY(helper.Ask("", fds));
  std::string table;
  TRY(helper.ReadData(kMaxSymbolsBytes, [&](std::string_view bytes) -> Status {
    table += bytes;
    return {};
  }));
  if (table.size() >= kMaxSymbolsBytes) return Fail(Fault::kLab, "they are too large");
  return table;
}

}  // namespace

Status KeepSymbols(jobs::Context& context, const sandbox::SnapshotPtr& origin, const Path& output,
                   Report& report) {
  const Path cached = context.settings.home / "symbols" / (origin->lineage.kernel + ".json");
  if (!Exists(cached)) {
    const std::string table = TRY(MakeSymbols(context, origin));
    TRY(MakeFolders(cached.parent_path()));
    TRY(ReplaceFile(cached, table));
  }
  constexpr char kName[] = "symbols/linux/kernel.json";
  TRY(MakeFolders((output / kName).parent_path()));
  std::error_code error;
  std::filesystem::copy_file(cached, output / kName, error);
  if (error) return FailWithCode(error.value(), "cannot copy them");
  MemoryOf(report).symbols = kName;
  return {};
}

Status KeepGuestMemory(sandbox::Sandbox& guest, const Path& output, Report& report) {
  const bool paused = guest.Pause().has_value();  // A dead guest is still enough.
  const Status dumped = [&]() -> Status {
    const Fd file = TRY(OpenFile(output / "memory.raw", O_RDWR | O_CREAT | O_TRUNC, 0644));
    TRY(guest.DumpMemory(file.get()));
    // Linux never uses the first page. The boot loader leaves the kernel's ELF header in it, and
    // Volatility would take the whole image for an ELF file.
    return WriteAt(file.get(), std::string(image::kPage, '\0'), 0);
  }();
  if (paused) TRY(guest.Resume());
  if (dumped) MemoryOf(report).image = "memory.raw";
  return dumped;
}

Status KeepProcessMemory(const behaviour::Activity& activity, const Path& output, Report& report) {
  using behaviour::Recorder;
  report::EvidenceWriter evidence(
      output, {Recorder::kMaxMemoryBytes, Recorder::kMaxMemoryBytes, Recorder::kMaxContents});
  std::vector<ProcessMemory>& list = MemoryOf(report).processes.emplace();
  for (const behaviour::Content& content : activity.contents) {
    if (content.origin != behaviour::Content::Origin::kMemory) continue;
    const report::StoredFile stored = TRY(evidence.Add([&](const Sink& sink) -> Status {
      const Fd file = TRY(OpenFile(content.path, O_RDONLY));
      return Pump(SourceFrom(file.get()), sink).map([](auto) {});
    }));
    list.push_back({content.process, stored.name, stored.size});
  }
  return {};
}

}  // namespace blastcell::detonate
