#pragma once
#include "server/client/messages/common.h"

// A guest's files, below /v1/sandboxes/{id}/fs.
namespace blastcell::api {

struct PathQuery {
  std::string path;

  static void Annotate(codec::Notes<PathQuery>& notes) { notes(&PathQuery::path).Size(0, 4095); }
};
BOOST_DESCRIBE_STRUCT(PathQuery, (), (path))

struct WriteQuery : PathQuery {
  std::string mode = "644";
  std::string owner = "root";

  static void Annotate(codec::Notes<WriteQuery>& notes) {
    notes(&WriteQuery::mode).Defaulted().About("In octal.");
    notes(&WriteQuery::owner).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(WriteQuery, (PathQuery), (mode, owner))

struct WrittenFile {
  std::string path;
  uint64_t bytes = 0;
  std::string sha256;
};
BOOST_DESCRIBE_STRUCT(WrittenFile, (), (path, bytes, sha256))

struct FileEntry {
  std::string name;
  std::string escaped_name;
  bool is_dir = false;
  uint64_t size = 0;
  std::string mode;
  uint32_t permissions = 0;
  int64_t mtime = 0;
  uint32_t uid = 0;
  std::optional<std::string> target;

  static void Annotate(codec::Notes<FileEntry>& notes) {
    notes(&FileEntry::escaped_name).About("The name's exact bytes, with percent escapes.");
    notes(&FileEntry::mode).About("As `ls -l` writes it.");
    notes(&FileEntry::target).About("Of a link.");
  }
};
BOOST_DESCRIBE_STRUCT(FileEntry, (),
                      (name, escaped_name, is_dir, size, mode, permissions, mtime, uid, target))

struct FolderListing {
  std::string path;
  std::vector<FileEntry> entries;
};
BOOST_DESCRIBE_STRUCT(FolderListing, (), (path, entries))

}  // namespace blastcell::api
