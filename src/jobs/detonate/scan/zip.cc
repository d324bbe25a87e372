#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <memory>

#include "base/files.h"
#include "jobs/detonate/scan/tasks.h"

namespace blastcell::detonate {
namespace {

Status Check(archive* zip, int64_t result) {
  if (result >= 0) return {};
  const char* message = archive_error_string(zip);
  return Fail(Fault::kLab, message == nullptr ? "cannot write the archive" : message);
}

// The old cipher is weak, but every tool reads it, and it only has to keep scanners off.
Status Begin(archive* zip, const std::string& password, int file) {
  TRY(Check(zip, archive_write_set_format_zip(zip)));
  TRY(Check(zip, archive_write_set_options(zip, "zip:compression-level=1")));
  if (!password.empty()) {
    TRY(Check(zip, archive_write_set_options(zip, "zip:encryption=zipcrypt")));
    TRY(Check(zip, archive_write_set_passphrase(zip, password.c_str())));
  }
  return Check(zip, archive_write_open_fd(zip, dup(file)));
}

Status Add(archive* zip, const std::string& name, int file) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), lseek(file, 0, SEEK_END));
  archive_entry_set_mtime(entry.get(), time(nullptr), 0);
  lseek(file, 0, SEEK_SET);
  TRY(Check(zip, archive_write_header(zip, entry.get())));
  TRY(Pump(SourceFrom(file), [zip](std::string_view bytes) {
    return Check(zip, archive_write_data(zip, bytes.data(), bytes.size()));
  }));
  return {};
}

}  // namespace

ScanTask ZipTask() {
  return [zip = archive_write_new(), begun = false](const ScanRequest& request, int file) mutable {
    if (!std::exchange(begun, true)) return Begin(zip, request.name, file);
    return file < 0 ? Check(zip, archive_write_close(zip)) : Add(zip, request.name, file);
  };
}

}  // namespace blastcell::detonate
