#include "jobs/detonate/examine/journal.h"

#include <algorithm>
#include <vector>

// The format is that of the kernel's Documentation/filesystems/ext4/journal.rst. libext2fs does
// not export a replay of its own.
namespace blastcell::detonate {
namespace {

constexpr uint32_t kMagic = 0xc03b3998;
constexpr size_t kHeader = 12;
enum BlockType { kDescriptor = 1, kCommit = 2, kRevocation = 5 };
enum Feature { k64Bit = 2, kChecksum2 = 8, kChecksum3 = 16 };
enum TagFlag { kEscaped = 1, kSameUuid = 2, kLastTag = 8 };

uint64_t Big(std::string_view block, size_t offset, size_t size = 4) {
  uint64_t value = 0;
  for (const char byte : block.substr(offset, size))
    value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

struct Target {
  uint64_t block = 0;
  bool escaped = false;  // Its first bytes were the magic number, and are logged as zeroes.
};

std::vector<Target> Targets(std::string_view descriptor, uint64_t features) {
  const bool wide = (features & k64Bit) != 0;
  const size_t tag_size = (features & kChecksum3) != 0
                              ? 16
                              : 8 + (wide ? 4 : 0) + ((features & kChecksum2) != 0 ? 2 : 0);
  if ((features & (kChecksum2 | kChecksum3)) != 0) descriptor.remove_suffix(4);
  std::vector<Target> targets;
  for (size_t at = kHeader; at + tag_size <= descriptor.size();) {
    const uint64_t flags = Big(descriptor, at + 6, 2);
    const uint64_t high = wide ? Big(descriptor, at + 8) : 0;
    targets.push_back({high << 32 | Big(descriptor, at), (flags & kEscaped) != 0});
    if ((flags & kLastTag) != 0) break;
    at += tag_size + ((flags & kSameUuid) != 0 ? 0 : 16);
  }
  return targets;
}

void AddRevoked(std::string_view block, uint64_t features, std::vector<uint64_t>& revoked) {
  const size_t size = (features & k64Bit) != 0 ? 8 : 4;
  const size_t end = std::min<size_t>(Big(block, kHeader), block.size());
  for (size_t at = kHeader + 4; at + size <= end; at += size)
    revoked.push_back(Big(block, at, size));
}

}  // namespace

Expected<std::map<uint64_t, std::string>> ReplayJournal(
    const std::function<Expected<std::string>(uint64_t index)>& read, uint64_t length) {
  const std::string super = TRY(read(0));
  if (Big(super, 0) != kMagic) return Fail(Fault::kBadInput, "its journal is damaged");
  length = std::min(length, Big(super, 16));
  const uint64_t first = Big(super, 20);
  const uint64_t features = Big(super, 40);
  uint32_t sequence = Big(super, 24);
  uint64_t index = Big(super, 28);

  std::map<uint64_t, std::string> committed;
  std::map<uint64_t, std::string> pending;
  std::vector<uint64_t> revoked;
  uint64_t taken = 0;
  const auto take = [&] {
    ++taken;
    return read(std::exchange(index, index + 1 >= length ? first : index + 1));
  };
  while (index != 0 && taken < length) {
    const std::string block = TRY(take());
    if (Big(block, 0) != kMagic || Big(block, 8) != sequence) break;
    const uint64_t type = Big(block, 4);
    if (type == kDescriptor) {
      for (const Target& target : Targets(block, features)) {
        std::string data = TRY(take());
        if (target.escaped) data.replace(0, 4, super, 0, 4);
        pending[target.block] = std::move(data);
      }
    } else if (type == kRevocation) {
      AddRevoked(block, features, revoked);
    } else if (type == kCommit) {
      for (auto& [number, data] : pending) committed[number] = std::move(data);
      for (const uint64_t number : revoked) committed.erase(number);
      pending.clear();
      revoked.clear();
      ++sequence;
    } else {
      break;
    }
  }
  return committed;
}

}  // namespace blastcell::detonate
