#include "jobs/detonate/examine/filesystem.h"

#include <sys/stat.h>

#include <cstring>

#include "jobs/detonate/examine/journal.h"

namespace blastcell::detonate {
namespace {

using image::kPage;
constexpr size_t kMaxEntries = 500'000;
constexpr uint64_t kMaxJournalBytes = 256 << 20;

Status Check(errcode_t code) {
  if (code == 0) return {};
  return Fail(Fault::kBadInput, error_message(code));
}

// libext2fs opens a device by name only, so the channel to use is left here for it.
io_channel next_channel = nullptr;

errcode_t ReadBlocks(io_channel channel, unsigned long long block, int count, void* data) {
  const size_t size =
      count < 0 ? -static_cast<int64_t>(count) : count * size_t(channel->block_size);
  const auto* filesystem = static_cast<const Filesystem*>(channel->private_data);
  const bool read =
      filesystem->Read(block * channel->block_size, {static_cast<char*>(data), size}).has_value();
  return read ? 0 : EXT2_ET_SHORT_READ;
}

struct_io_manager manager = {
    .magic = EXT2_ET_MAGIC_IO_MANAGER,
    .name = "layered image",
    .open = [](const char*, int, io_channel* channel) -> errcode_t {
      *channel = next_channel;
      return 0;
    },
    .close = [](io_channel) -> errcode_t { return 0; },
    .set_blksize = [](io_channel channel, int size) -> errcode_t {
      channel->block_size = size;
      return 0;
    },
    .read_blk = [](io_channel channel, unsigned long block, int count,
                   void* data) { return ReadBlocks(channel, block, count, data); },
    .flush = [](io_channel) -> errcode_t { return 0; },
    .read_blk64 = ReadBlocks,
};

bool HasBlocks(const Inode& inode) {
  return S_ISREG(inode.mode()) || S_ISDIR(inode.mode()) ||
         (S_ISLNK(inode.mode()) && inode.size() >= sizeof inode.disk.core.i_block);
}

}  // namespace

Expected<std::unique_ptr<Filesystem>> Filesystem::Open(image::Image image) {
  initialize_ext2_error_table();
  std::unique_ptr<Filesystem> self(new Filesystem(std::move(image)));
  TRY(self->Mount());
  if (ext2fs_has_feature_journal_needs_recovery(self->fs_->super) == 0) return self;
  Inode journal = TRY(self->ReadInode(EXT2_JOURNAL_INO));
  const auto read = [&](uint64_t index) -> Expected<std::string> {
    blk64_t block = 0;
    TRY(Check(ext2fs_bmap2(self->fs_, journal.number, &journal.disk.core, nullptr, 0, index,
                           nullptr, &block)));
    std::string bytes(kPage, '\0');
    TRY(self->Read(block * kPage, bytes));
    return bytes;
  };
  self->replayed_ = TRY(ReplayJournal(read, std::min(journal.size(), kMaxJournalBytes) / kPage));
  if (!self->replayed_.empty()) TRY(self->Mount());
  return self;
}

Filesystem::~Filesystem() { ext2fs_free(fs_); }

Status Filesystem::Mount() {
  ext2fs_free(std::exchange(fs_, nullptr));
  channel_ = {.magic = EXT2_ET_MAGIC_IO_CHANNEL,
              .manager = &manager,
              .block_size = 1024,
              .refcount = 1,
              .private_data = this};
  next_channel = &channel_;
  TRY(Check(
      ext2fs_open("disk", EXT2_FLAG_64BITS | EXT2_FLAG_IGNORE_CSUM_ERRORS, 0, 0, &manager, &fs_)));
  if (fs_->blocksize != kPage) return Fail(Fault::kBadInput, "its blocks are not 4 KiB");
  return {};
}

Status Filesystem::Read(uint64_t offset, std::span<char> into) const {
  if (offset > image_.size() || into.size() > image_.size() - offset) {
    return Fail(Fault::kBadInput, "a block lies outside the disk");
  }
  TRY(image_.Read(offset, into));
  const uint64_t end = offset + into.size();
  for (auto it = replayed_.lower_bound(offset / kPage);
       it != replayed_.end() && it->first < (end + kPage - 1) / kPage; ++it) {
    const uint64_t start = std::max(offset, it->first * kPage);
    const uint64_t stop = std::min(end, (it->first + 1) * kPage);
    std::memcpy(&into[start - offset], &it->second[start % kPage], stop - start);
  }
  return {};
}

Expected<Inode> Filesystem::ReadInode(ext2_ino_t number) {
  Inode inode{number};
  TRY(Check(
      ext2fs_read_inode2(fs_, number, &inode.disk.core, sizeof inode.disk, READ_INODE_NOCSUM)));
  return inode;
}

Expected<std::map<std::string, ext2_ino_t>> Filesystem::List(const Inode& folder) {
  using Entries = std::map<std::string, ext2_ino_t>;
  Entries entries;
  const auto add = [](ext2_dir_entry* entry, int, int, char*, void* data) {
    auto& found = *static_cast<Entries*>(data);
    std::string name(entry->name, ext2fs_dirent_name_len(entry));
    if (name != "." && name != "..") found.emplace(std::move(name), entry->inode);
    return found.size() > kMaxEntries ? DIRENT_ABORT : 0;
  };
  TRY(Check(ext2fs_dir_iterate(fs_, folder.number, 0, nullptr, add, &entries)));
  if (entries.size() > kMaxEntries) return Fail(Fault::kBadInput, "it has too many entries");
  return entries;
}

Expected<std::string> Filesystem::Content(Inode inode) {
  if (!HasBlocks(inode)) {
    if (!S_ISLNK(inode.mode())) return "";
    return std::string(BytesOf(inode.disk.core.i_block).substr(0, inode.size()));
  }
  ext2_file_t file = nullptr;
  TRY(Check(ext2fs_file_open2(fs_, inode.number, &inode.disk.core, 0, &file)));
  std::string bytes(inode.size(), '\0');
  unsigned got = 0;
  const errcode_t code = ext2fs_file_read(file, bytes.data(), bytes.size(), &got);
  ext2fs_file_close(file);
  TRY(Check(code));
  return bytes;
}

bool Filesystem::Touches(Inode inode, const std::vector<bool>& marked) {
  if (!HasBlocks(inode)) return false;
  ext2_extent_handle_t handle = nullptr;
  if (ext2fs_extent_open2(fs_, inode.number, &inode.disk.core, &handle) != 0) return true;
  ext2fs_extent extent{};
  bool touched = false;
  errcode_t code = ext2fs_extent_get(handle, EXT2_EXTENT_ROOT, &extent);
  for (; code == 0 && !touched; code = ext2fs_extent_get(handle, EXT2_EXTENT_NEXT, &extent)) {
    const uint64_t count = (extent.e_flags & EXT2_EXTENT_FLAGS_LEAF) != 0 ? extent.e_len : 1;
    for (uint64_t block = extent.e_pblk; block < extent.e_pblk + count && !touched; ++block) {
      touched = block >= marked.size() || marked[block];
    }
  }
  ext2fs_extent_free(handle);
  return touched || (code != EXT2_ET_EXTENT_NO_NEXT && inode.size() != 0);
}

bool Filesystem::IsFull() const {
  uint64_t blocks = 0;
  uint64_t inodes = 0;
  for (dgrp_t group = 0; group < fs_->group_desc_count; ++group) {
    blocks += ext2fs_bg_free_blocks_count(fs_, group);
    inodes += ext2fs_bg_free_inodes_count(fs_, group);
  }
  return inodes == 0 || blocks < ext2fs_blocks_count(fs_->super) / 40;
}

}  // namespace blastcell::detonate
