#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/expected.h"
#include "protocol/device.h"

// A case file (docs/firmware.md), checked and with its permutations spelled out.
namespace blastcell::firmware {

inline constexpr size_t kMaxCases = 10000;
inline constexpr size_t kMaxCaseFileBytes = 8 << 20;
inline constexpr size_t kMaxExpandedBytes = 64 << 20;  // All cases together.
inline constexpr size_t kMaxNames = 256;               // In `values`, and in `nvram`.

using CaseKind = device::Step::Kind;

struct Expectation {
  std::optional<int> status;
  std::string body;  // A regular expression.
  std::string file;
  std::string callback;  // A host.
};

// Texts may still hold "{name}" for what set-up keeps.
struct Case {
  std::string name;
  CaseKind kind = CaseKind::kHttp;
  bool from_wan = false;
  uint16_t port = 80;
  std::optional<bool> tls;  // By default, an HTTP case does as the probe of its port did.
  int64_t timeout_seconds = 0;
  std::string request;  // "GET /path", the bytes to send, or a command.
  std::vector<device::Pair> headers;
  std::string body;
  std::vector<device::Pair> values;
  std::vector<device::Pair> nvram;
  std::optional<uint64_t> mutation;  // Its seed.
  Expectation expect;
  std::vector<device::Pair> keep;  // Names and regular expressions, in set-up.
};

struct CaseFile {
  std::vector<Case> setup;
  std::vector<Case> cases;
  size_t bytes = 0;  // Of both, expanded.
};

bool SetsNvram(const CaseFile& file);

// JSON Lines if it starts with "{", and otherwise TOML. Every mistake is kBadInput.
Expected<CaseFile> ParseCases(std::string_view bytes, const std::string& name);

}  // namespace blastcell::firmware
