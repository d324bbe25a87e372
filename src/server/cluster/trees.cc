#include "server/cluster/trees.h"

#include <fcntl.h>

#include <algorithm>

#include "base/relative_name.h"
#include "base/wire.h"

namespace blastcell::cluster {
namespace {

namespace fs = std::filesystem;

struct Tree {
  std::vector<TreeEntry> entries;
  void Fields(auto& field) { field(entries); }
};

// Small files go many at a time. A large one keeps the threads busy by itself.
Status ForEachFile(std::vector<TreeEntry>& entries, const std::function<Status(TreeEntry&)>& work) {
  std::vector<TreeEntry*> small;
  for (TreeEntry& entry : entries) {
    if (entry.size > kChunkBytes) {
      TRY(work(entry));
    } else if (!entry.folder) {
      small.push_back(&entry);
    }
  }
  return InParallel(small.size(), [&](size_t n) { return work(*small[n]); });
}

}  // namespace

Expected<Blob> PutTree(Chunks& chunks, const Path& root) {
  Tree tree;
  std::error_code error;
  for (fs::recursive_directory_iterator at(root, error), end; at != end; at.increment(error)) {
    const fs::file_status status = at->symlink_status(error);
    const bool folder = fs::is_directory(status);
    if (!folder && !fs::is_regular_file(status)) continue;
    tree.entries.push_back({at->path().lexically_relative(root), folder,
                            (status.permissions() & fs::perms::owner_exec) != fs::perms::none,
                            folder ? 0 : at->file_size(error)});
  }
  if (error) return FailWithCode(error.value(), Cat("cannot read ", root));
  if (tree.entries.empty()) return Blob();
  std::ranges::sort(tree.entries, {}, &TreeEntry::name);
  TRY(ForEachFile(tree.entries, [&](TreeEntry& entry) -> Status {
    const Fd file = TRY(OpenFile(root / entry.name, O_RDONLY | O_NOFOLLOW));
    const Blob blob = TRY(chunks.Put(SourceFrom(file.get()), Chunks::Keep::kNo));
    entry.size = blob.size;
    entry.hash = blob.hash;
    return {};
  }));
  const std::string list = wire::Encode(tree);
  return chunks.Put(SourceFrom(list), Chunks::Keep::kCached);
}

Expected<std::vector<TreeEntry>> ListTree(Chunks& chunks, const Blob& tree) {
  std::string list;
  const auto append = [&](std::string_view bytes) {
    list += bytes;
    return Status();
  };
  TRY(chunks.Get(tree, append, Chunks::Keep::kCached));
  return TRY(wire::Decode<Tree>(list)).entries;
}

Status GetTree(Chunks& chunks, const Blob& tree, const Path& root) {
  std::vector<TreeEntry> entries = TRY(ListTree(chunks, tree));
  TRY(MakeFolders(root));
  for (const TreeEntry& entry : entries) {
    TRY(CheckRelativeName(entry.name));
    if (entry.folder) TRY(MakeFolders(root / entry.name));
  }
  return ForEachFile(entries, [&](const TreeEntry& entry) -> Status {
    const Fd file = TRY(
        OpenFile(root / entry.name, O_WRONLY | O_CREAT | O_EXCL, entry.executable ? 0755 : 0644));
    return chunks.Get(entry.blob(), SinkTo(file.get()), Chunks::Keep::kNo);
  });
}

}  // namespace blastcell::cluster
