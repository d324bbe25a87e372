#pragma once
#include <ext2fs/ext2fs.h>
#undef clamp  // Release 1.47.2 defines it, and the standard library has its own.

#include <array>
#include <map>
#include <memory>
#include <string>

#include "engine/image/image.h"

namespace blastcell::detonate {

// An inode as it is on the disk, with the extended attributes that follow it.
struct Inode {
  ext2_ino_t number = 0;
  struct {
    ext2_inode core;
    std::array<char, 32> more_times;
    std::array<char, 96> attributes;
  } disk{};

  [[nodiscard]] uint32_t mode() const { return disk.core.i_mode; }
  [[nodiscard]] uint32_t uid() const { return inode_uid(disk.core); }
  [[nodiscard]] uint32_t gid() const { return inode_gid(disk.core); }
  [[nodiscard]] uint64_t size() const { return EXT2_I_SIZE(&disk.core); }
};

// A read-only view of an ext4 image with 4 KiB blocks, as it is once its journal is replayed. The
// replay goes to memory. Checksums are ignored, since a damaged disk is still evidence.
class Filesystem {
 public:
  using Blocks = std::map<uint64_t, std::string>;
  static Expected<std::unique_ptr<Filesystem>> Open(image::Image image);
  ~Filesystem();

  Expected<Inode> ReadInode(ext2_ino_t number);
  Expected<std::map<std::string, ext2_ino_t>> List(const Inode& folder);
  Expected<std::string> Content(Inode inode);  // Or a link's target. The caller bounds the size.
  // Whether any block of the file or of its index is marked. True if that cannot be told.
  bool Touches(Inode inode, const std::vector<bool>& marked);
  [[nodiscard]] bool IsFull() const;
  [[nodiscard]] const Blocks& replayed() const { return replayed_; }

  Status Read(uint64_t offset, std::span<char> into) const;

 private:
  explicit Filesystem(image::Image image) : image_(std::move(image)) {}
  Status Mount();

  image::Image image_;
  Blocks replayed_;
  ext2_filsys fs_ = nullptr;
  struct_io_channel channel_{};
};

}  // namespace blastcell::detonate
