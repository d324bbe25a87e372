#include "api/audit.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"

namespace blastcell::api {

void AuditLog::Append(const Json& entry) {
  // ASCII only, so that the file is safe to show in a terminal.
  const std::string line = entry.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
  const std::lock_guard lock(mutex_);
  const auto written =
      OpenFile(path_, O_WRONLY | O_CREAT | O_APPEND).and_then([&](const Fd& file) -> Status {
        TRY(WriteAll(file.get(), line));
        if (lseek(file.get(), 0, SEEK_END) >= kMaxBytes) {
          rename(path_.c_str(), Cat(path_, ".1").c_str());
        }
        return {};
      });
  if (!written) Log("cannot write the audit log: ", written.error().message);
}

Expected<Json> AuditLog::Tail(size_t count) {
  Json entries = Json::array();
  const std::lock_guard lock(mutex_);
  if (!Exists(path_)) return entries;
  const Fd file = TRY(OpenFile(path_, O_RDONLY));
  const off_t size = lseek(file.get(), 0, SEEK_END);
  std::string text(std::min<off_t>(size, 4 << 20), '\0');
  TRY(ReadAt(file.get(), text, size - text.size()));
  const std::vector<std::string> lines = Split(Trim(text), '\n');
  for (size_t at = lines.size() - std::min(count, lines.size()); at < lines.size(); ++at) {
    if (auto entry = ParseJson(lines[at]); entry && entry->is_object()) entries.push_back(*entry);
  }
  return entries;
}

}  // namespace blastcell::api
