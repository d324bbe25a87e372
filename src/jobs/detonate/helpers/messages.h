#pragma once
#include <algorithm>
#include <boost/describe/enum_to_string.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "jobs/detonate/identity.h"
#include "model/behaviour.h"

// What the server and its jailed helpers say to each other, in the encoding of base/wire.h. Each
// packet starts with a PacketTag. A request is one packet, and its reply ends with kEnd or kError.
namespace blastcell::detonate {

enum class PacketTag : char { kMessage = 'm', kData = 'd', kEnd = 'z', kError = 'e' };
inline constexpr size_t kMaxPacket = 96 << 10;
inline constexpr size_t kDataPiece = 64 << 10;

// `examine identify`: the request carries the file. The reply is StaticFacts, an Identity, and
// then, if there are adjustments, the adjusted file as data.

// `examine diff`: the request carries every layer of both disks. The reply is a DiskChange for
// each path, with `size` bytes of data if `has_content`, and last one with an empty path.
struct DiffRequest {
  uint64_t size = 0;
  std::vector<uint32_t> before;  // Indexes into the descriptors, lowest layer first.
  std::vector<uint32_t> after;
  void Fields(auto& field) { field(size, before, after); }
};
inline constexpr size_t kMaxDiskChanges = 20'000;
inline constexpr uint64_t kMaxDiskBytes = 256 << 20;

struct DiskChange {
  std::string path;
  model::ChangeKind change = model::ChangeKind::kCreated;
  std::vector<model::ChangeAspect> aspects;  // Of one that is modified.
  uint32_t mode = 0;
  uint32_t uid = 0;
  uint64_t size = 0;
  int64_t mtime = 0;
  std::string target;
  bool has_content = false;
  bool random = false;  // The content looks encrypted.
  std::string added;    // As in behaviour::FileChange.
  std::string removed;
  std::vector<std::string> problems;  // In the last message.

  [[nodiscard]] bool IsValid() const {
    const auto named = [](auto value) {
      return boost::describe::enum_to_string(value, nullptr) != nullptr;
    };
    return named(change) && std::ranges::all_of(aspects, named);
  }
  void Fields(auto& field) {
    field(path, change, aspects, mode, uid, size, mtime, target, has_content, random, added,
          removed, problems);
  }
};

// `scan yara`: requests carry a file each: all rule files first, and then what to scan, each
// with the path that the rules are told.
// `scan zip`: requests carry the archive first, with its password as the name, and then its
// members; one without a file ends it.
// `scan search`: the first request names the texts to look for, one to a line. Each further one
// carries a file, and is named kUnpackOnly if text encodings are not to be undone.
struct ScanRequest {
  std::string name;
  bool is_rules = false;
  void Fields(auto& field) { field(name, is_rules); }
};
inline constexpr char kZipPassword[] = "infected";

inline constexpr char kUnpackOnly[] = "unpack";

struct SearchHit {
  uint32_t text = 0;  // Its line in the first request.
  std::vector<std::string> encodings;
  void Fields(auto& field) { field(text, encodings); }
};

// The reply to a file that is searched.
struct SearchResult {
  std::vector<SearchHit> hits;
  uint64_t unreadable_bytes = 0;  // Binary or encoded, and not text once it is decoded.
  bool cut = false;
  void Fields(auto& field) { field(hits, unreadable_bytes, cut); }
};

// The reply to a file of rules has one for each of its `include` lines.
struct YaraInclude {
  std::string path;
  void Fields(auto& field) { field(path); }
};

struct YaraMatch {
  std::string rule;
  std::string description;
  std::string severity;  // A word or a number.
  std::string author;
  std::vector<std::string> strings;
  void Fields(auto& field) { field(rule, description, severity, author, strings); }
};

}  // namespace blastcell::detonate
