#include "server/api/audit.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "codec/codec.h"
#include "server/api/ascii_json.h"
#include "server/http/url.h"

namespace blastcell::api {
namespace {

constexpr char kMainFile[] = "audit.log";

struct KindInfo {
  std::string_view name;
  int64_t bytes_a_day;
};
constexpr KindInfo kKinds[] = {{"changes", 8 << 20}, {"reads", 2 << 20}, {"refusals", 256 << 10}};

// ASCII only, so that the file is safe to show in a terminal.
std::string LineOf(const AuditEntry& entry) {
  std::string line = AsciiJson(codec::ViewOf(entry)) + "\n";
  // A key may have been given in the place of a name, or within a command.
  for (size_t at = 0; (at = line.find("bck_", at)) != std::string::npos;) {
    at += 4;
    const size_t digits = line.find_first_not_of("0123456789abcdef", at) - at;
    if (digits >= 32) line.replace(at, digits, "...");
  }
  return line;
}

void AppendLine(const Path& path, const std::string& line, off_t limit) {
  const auto written =
      OpenFile(path, O_WRONLY | O_CREAT | O_APPEND).and_then([&](const Fd& file) -> Status {
        TRY(WriteAll(file.get(), line));
        if (lseek(file.get(), 0, SEEK_END) >= limit) rename(path.c_str(), Cat(path, ".1").c_str());
        return {};
      });
  if (!written) Log("cannot write the audit log: ", written.error().message);
}

}  // namespace

void AuditLog::Append(Kind kind, const AuditEntry& entry, Deadline now) {
  const std::string& caller = entry.key;
  const std::string line = LineOf(entry);
  const KindInfo& info = kKinds[static_cast<int>(kind)];
  const std::lock_guard lock(mutex_);
  Allowance& allowance = allowances_[{caller, kind}];
  const auto cost = std::chrono::microseconds(24h) * std::ssize(line) / info.bytes_a_day;
  const Deadline after = std::max(allowance.full_at, now) + cost;
  // The folder's owner could as well delete the file.
  if (caller == kLocalCaller) return AppendLine(folder_ / kMainFile, line, kMaxBytes);
  if (after <= now + 24h) {
    allowance.full_at = after;
    return AppendLine(folder_ / kMainFile, line, kMaxBytes);
  }
  const std::string file =
      Cat("audit.", info.name, caller.empty() ? "" : ".", http::Escape(caller), ".log");
  AppendLine(folder_ / file, line, kMaxOverflowBytes);
  if (now < allowance.next_notice) return;
  allowance.next_notice = now + 10min;
  const AuditEntry notice{.time = FormatTime(WallMillis()),
                          .event = AuditEvent::kOverflow,
                          .key = caller,
                          .file = file};
  AppendLine(folder_ / kMainFile, LineOf(notice), kMaxBytes);
}

Expected<std::vector<AuditEntry>> AuditLog::Tail(size_t count) {
  std::vector<AuditEntry> entries;
  const std::lock_guard lock(mutex_);
  const Path path = folder_ / kMainFile;
  if (!Exists(path)) return entries;
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  const off_t size = lseek(file.get(), 0, SEEK_END);
  std::string text(std::min<off_t>(size, 4 << 20), '\0');
  TRY(ReadAt(file.get(), text, size - text.size()));
  const std::vector<std::string> lines = Split(Trim(text), '\n');
  for (size_t at = lines.size() - std::min(count, lines.size()); at < lines.size(); ++at) {
    auto entry = codec::Decode<AuditEntry>(lines[at], kMainFile, codec::Unknown::kSkip);
    if (entry) entries.push_back(std::move(*entry));
  }
  return entries;
}

}  // namespace blastcell::api
