#include "jobs/detonate/memory.h"

#include <fcntl.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "jobs/detonate/helpers/client.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxKernelFileBytes = 64 << 20;
constexpr size_t kMaxSymbolsBytes = 128 << 20;

Expected<std::string> MakeSymbols(jobs::Context& context, const sandbox::SnapshotPtr& origin) {
  context.progress("making Volatility's symbols for this kernel (first use only)");
  const sandbox::Options options{.ttl = 1h,
                                 .metadata = {{"job", context.id}},
                                 .network = {.mode = "none"},
                                 .patience = 10min,
                                 .progress = context.progress};
  const sandbox::ScopedSandbox guest(context.lab, TRY(context.lab.Create(origin, options)));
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
                   Json& report) {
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
  report["memory"]["symbols"] = kName;
  return {};
}

Status KeepGuestMemory(sandbox::Sandbox& guest, const Path& output, Json& report) {
  const bool paused = guest.Pause().has_value();  // A dead guest is still enough.
  const Status dumped = [&]() -> Status {
    const Fd file = TRY(OpenFile(output / "memory.raw", O_RDWR | O_CREAT | O_TRUNC, 0644));
    TRY(guest.DumpMemory(file.get()));
    // Linux never uses the first page. The boot loader leaves the kernel's ELF header in it, and
    // Volatility would take the whole image for an ELF file.
    return WriteAt(file.get(), std::string(image::kPage, '\0'), 0);
  }();
  if (paused) TRY(guest.Resume());
  if (dumped) report["memory"]["image"] = "memory.raw";
  return dumped;
}

Status KeepProcessMemory(const Activity& activity, report::EvidenceWriter& evidence, Json& report) {
  Json& list = report["memory"]["processes"] = Json::array();
  for (const Content& content : activity.contents) {
    if (content.origin != Content::Origin::kMemory) continue;
    const report::StoredFile stored = TRY(evidence.AddBytes(content.bytes));
    list.push_back({{"process", content.process}, {"stored", stored.name}, {"size", stored.size}});
  }
  return {};
}

}  // namespace blastcell::detonate
