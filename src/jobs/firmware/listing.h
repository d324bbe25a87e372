#pragma once
#include "base/expected.h"
#include "codec/describe.h"

namespace blastcell::firmware {

// One line of listing.jsonl, as guest/firmware/fwlab/export.py writes it.
struct ListedFile {
  // A tar header can claim an owner that fits no integer.
  using Owner = std::variant<int64_t, double>;

  std::string path;
  std::string type;
  std::string mode;  // In octal.
  Owner uid;
  Owner gid;
  std::optional<uint64_t> size;
  std::optional<std::string> sha256;
  std::optional<std::string> target;  // Of a symlink.
  std::optional<std::string> device;  // "MAJOR:MINOR".
  std::optional<uint64_t> offset;     // Of a regular file's content in the archive.

  static void Annotate(codec::Notes<ListedFile>& notes) { notes(&ListedFile::path).Size(1); }
};
BOOST_DESCRIBE_STRUCT(ListedFile, (),
                      (path, type, mode, uid, gid, size, sha256, target, device, offset))

// The listing is a guest's word. It is kLab if a line is malformed.
Expected<std::vector<ListedFile>> ParseListing(std::string_view listing);

}  // namespace blastcell::firmware
