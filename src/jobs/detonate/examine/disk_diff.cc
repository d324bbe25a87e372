#include "jobs/detonate/examine/disk_diff.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/text.h"
#include "behaviour/changes.h"
#include "jobs/detonate/examine/filesystem.h"
#include "jobs/detonate/examine/identify.h"
#include "jobs/detonate/helpers/service.h"

namespace blastcell::detonate {
namespace {

using Aspect = model::ChangeAspect;
using model::ChangeKind;
using Entries = std::map<std::string, ext2_ino_t>;
constexpr size_t kMaxPath = 4096;
constexpr size_t kMaxComparedBytes = 1 << 20;
constexpr uint32_t kTellingFlags = EXT2_IMMUTABLE_FL | EXT2_APPEND_FL;

// Marks the pages that `image` takes from layers that `other` lacks.
void MarkOwnPages(const image::Image& image, const image::Image& other, std::vector<bool>& marked) {
  for (const image::Piece& piece : image.pieces()) {
    if (std::ranges::count(other.layers(), image.layers()[piece.layer]) != 0) continue;
    const uint64_t end = std::min<uint64_t>(piece.page + piece.count, marked.size());
    for (uint64_t page = piece.page; page < end; ++page) marked[page] = true;
  }
}

// Random, and not a known compressed format.
bool LooksEncrypted(std::string_view bytes) {
  bytes = bytes.substr(0, 64 << 10);
  if (bytes.size() < 256) return false;
  for (const char* magic : {"\x1f\x8b", "PK\3\4", "\xfd\x37zXZ", "BZh", "\x28\xb5\x2f\xfd",
                            "7z\xbc", "\x89PNG", "\xff\xd8\xff", "\x04\x22\x4d\x18"}) {
    if (bytes.starts_with(magic)) return false;
  }
  return LooksRandom(bytes);
}

// The lines of `text` that `other` lacks.
std::string OwnLines(std::string_view text, std::string_view other) {
  const std::vector<std::string> lines = Split(other, '\n');
  std::multiset<std::string_view> common(lines.begin(), lines.end());
  std::string own;
  for (const std::string& line : Split(text, '\n')) {
    if (own.size() >= behaviour::kMaxChangedTextBytes) break;
    if (!common.extract(line) && !line.empty()) own += line + '\n';
  }
  return own.substr(0, behaviour::kMaxChangedTextBytes);
}

bool IsSmallText(std::string_view bytes) {
  return bytes.size() <= kMaxComparedBytes && bytes.find('\0') == std::string_view::npos;
}

class Differ {
 public:
  Differ(Filesystem& before, Filesystem& after, std::vector<bool> written)
      : before_(before), after_(after), written_(std::move(written)) {}

  Status Run() {
    TRY(Compare("", EXT2_ROOT_INO, EXT2_ROOT_INO));
    // Deletions come last, so that wiping the disk cannot crowd out what was planted.
    for (const auto& [path, number] : deleted_) TRY(SendDeleted(path, number));
    DiskChange last;
    if (unreadable_ > 0) {
      last.problems.push_back(Cat("the disk is damaged, and ", unreadable_,
                                  " entries cannot be read; the first is ", first_unreadable_));
    }
    if (count_ > kMaxDiskChanges) {
      last.problems.push_back(Cat("only the first ", kMaxDiskChanges, " of ", count_,
                                  " changes to the disk are listed"));
    }
    if (after_.IsFull()) last.problems.emplace_back("the sample filled the guest's disk");
    return SendMessage(last);
  }

 private:
  template <typename T>
  std::optional<T> Readable(const std::string& path, Expected<T> result) {
    if (result) return std::move(*result);
    if (unreadable_++ == 0) {
      first_unreadable_ =
          Cat(path.empty() ? "/" : path.substr(0, 200), ": ", result.error().message);
    }
    return std::nullopt;
  }

  // `old_number` is 0 for a new path.
  Status Compare(const std::string& path, ext2_ino_t old_number, ext2_ino_t number) {
    const std::optional<Inode> now = Readable(path, after_.ReadInode(number));
    if (!now) return {};
    std::optional<Inode> old;
    if (old_number != 0) old = TRY(before_.ReadInode(old_number));
    const bool was_folder = old && S_ISDIR(old->mode());
    const bool same_blocks = old && HasSameBlocks(*old, *now);
    DiskChange change{.path = path.empty() ? "/" : path,
                      .change = old ? ChangeKind::kModified : ChangeKind::kCreated};
    if (old) change.aspects = Aspects(*old, *now, same_blocks);
    if (!old || !change.aspects.empty()) TRY(Send(std::move(change), *now, old));

    if (!was_folder && !S_ISDIR(now->mode())) return {};
    Entries entries;
    if (S_ISDIR(now->mode())) {
      const bool sane = path.size() < kMaxPath && visited_.insert(number).second;
      auto listed =
          Readable(path, sane ? after_.List(*now) : Fail(Fault::kBadInput, "it lies too deep"));
      if (!listed) return {};
      entries = std::move(*listed);
    }
    Entries old_entries;
    if (was_folder) old_entries = same_blocks ? entries : TRY(before_.List(*old));
    for (const auto& [name, child] : entries) {
      const auto found = old_entries.extract(name);
      TRY(Compare(Cat(path, '/', name), found ? found.mapped() : 0, child));
    }
    for (const auto& [name, child] : old_entries)
      deleted_.emplace_back(Cat(path, '/', name), child);
    return {};
  }

  bool HasSameBlocks(const Inode& old, const Inode& now) {
    return (old.mode() & S_IFMT) == (now.mode() & S_IFMT) && old.size() == now.size() &&
           BytesOf(old.disk.core.i_block) == BytesOf(now.disk.core.i_block) &&
           !after_.Touches(now, written_);
  }

  std::vector<Aspect> Aspects(const Inode& old, const Inode& now, bool same_blocks) {
    std::vector<Aspect> aspects;
    const bool folder = S_ISDIR(now.mode());
    if ((old.mode() & S_IFMT) != (now.mode() & S_IFMT) ||
        (!folder && !same_blocks && !HasSameBytes(old, now))) {
      aspects.push_back(Aspect::kContent);
    }
    if (old.mode() != now.mode()) aspects.push_back(Aspect::kMode);
    if (old.uid() != now.uid() || old.gid() != now.gid()) aspects.push_back(Aspect::kOwner);
    if (!folder && old.disk.core.i_mtime != now.disk.core.i_mtime)
      aspects.push_back(Aspect::kTimes);
    if (((old.disk.core.i_flags ^ now.disk.core.i_flags) & kTellingFlags) != 0 ||
        old.disk.attributes != now.disk.attributes ||
        old.disk.core.i_file_acl != now.disk.core.i_file_acl) {
      aspects.push_back(Aspect::kAttributes);
    }
    return aspects;
  }

  bool HasSameBytes(const Inode& old, const Inode& now) {
    if (old.size() != now.size() || now.size() > kMaxDiskBytes) return false;
    const auto old_bytes = before_.Content(old);
    const auto bytes = after_.Content(now);
    return old_bytes && bytes && *old_bytes == *bytes;
  }

  void CompareText(DiskChange& change, const std::string& text, const std::optional<Inode>& old) {
    const bool was_file = old && S_ISREG(old->mode());
    if (!IsSmallText(text) || (was_file && old->size() > kMaxComparedBytes)) return;
    std::string before = was_file ? before_.Content(*old).value_or("") : "";
    if (!IsSmallText(before)) before.clear();
    change.added = OwnLines(text, before);
    if (!before.empty()) change.removed = OwnLines(before, text);
  }

  Status Send(DiskChange change, const Inode& inode, const std::optional<Inode>& old = {}) {
    if (++count_ > kMaxDiskChanges) return {};
    change.mode = inode.mode();
    change.uid = inode.uid();
    change.size = inode.size();
    change.mtime = static_cast<int32_t>(inode.disk.core.i_mtime);
    if (change.change == ChangeKind::kDeleted) return SendMessage(change);
    if (S_ISLNK(inode.mode()) && inode.size() <= kMaxPath) {
      change.target = Readable(change.path, after_.Content(inode)).value_or("");
    }
    std::optional<std::string> content;
    if (S_ISREG(inode.mode()) &&
        inode.size() <= std::min(behaviour::kMaxDiskFileBytes, bytes_left_)) {
      content = Readable(change.path, after_.Content(inode));
      bytes_left_ -= inode.size();
    }
    change.has_content = content.has_value();
    change.random = content && LooksEncrypted(*content);
    if (content) CompareText(change, *content, old);
    TRY(SendMessage(change));
    return content ? SendData(*content) : Status();
  }

  Status SendDeleted(const std::string& path, ext2_ino_t number) {
    const Inode inode = TRY(before_.ReadInode(number));
    TRY(Send({.path = path, .change = ChangeKind::kDeleted}, inode));
    if (!S_ISDIR(inode.mode())) return {};
    const Entries entries = TRY(before_.List(inode));
    for (const auto& [name, child] : entries) TRY(SendDeleted(Cat(path, '/', name), child));
    return {};
  }

  Filesystem& before_;
  Filesystem& after_;
  std::vector<bool> written_;
  std::set<ext2_ino_t> visited_;
  std::vector<std::pair<std::string, ext2_ino_t>> deleted_;
  size_t count_ = 0;
  uint64_t bytes_left_ = kMaxDiskBytes;
  size_t unreadable_ = 0;
  std::string first_unreadable_;
};

}  // namespace

Status SendDiskDiff(const image::Image& before, const image::Image& after) {
  const auto old_filesystem = TRY(Filesystem::Open(before));
  const auto filesystem = Filesystem::Open(after);
  if (!filesystem) return Within("its filesystem is destroyed", filesystem.error());
  std::vector<bool> written(after.size() / image::kPage);
  MarkOwnPages(after, before, written);
  MarkOwnPages(before, after, written);
  for (const Filesystem* each : {old_filesystem.get(), filesystem->get()}) {
    for (const auto& [block, bytes] : each->replayed()) {
      if (block < written.size()) written[block] = true;
    }
  }
  return Differ(*old_filesystem, **filesystem, std::move(written)).Run();
}

}  // namespace blastcell::detonate
