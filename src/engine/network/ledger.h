#pragma once
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "engine/network/bodies.h"
#include "engine/network/fields.h"

namespace blastcell::network {

// For each list of the report, so that a port scan cannot crowd out a request.
inline constexpr size_t kMaxEntries = 10'000;
inline constexpr size_t kMaxListBytes = 8 << 20;

// The receipts of one link. They only ever grow: a field that has been set stays as it is, so a
// helper that is taken over cannot unsay anything. Thread-safe.
class Ledger {
 public:
  explicit Ledger(Path scratch) : bodies_(std::move(scratch)) {}

  // Starts the entry `id`, or adds to it. What is over a limit is left out and noted. An error
  // means that no honest helper would have sent this.
  Status Record(uint64_t id, Kind kind, const std::vector<Field>& fields, int64_t time_ms);
  Status AddKey(std::string_view line);  // Likewise, for the TLS key log.
  void NoteCut(const std::string& sentence);

  std::vector<std::string> Cuts();
  model::Traffic Lists();  // Only the lists of entries are filled in.
  Status Save(const Path& folder);

 private:
  struct Entry {
    uint64_t id = 0;
    Kind kind = Kind::kCount;
    int64_t time_ms = 0;
    // By the number of the column. A body's value is its number in `bodies_`.
    std::vector<std::pair<size_t, std::string>> values;
    [[nodiscard]] const std::string* Find(size_t column) const;
  };
  struct Usage {
    size_t entries = 0;
    size_t bytes = 0;
  };
  Status Set(Entry& entry, const Field& field);
  bool Admit(Kind kind, Usage more);
  struct BodySummary {
    codec::Nullable<std::string> sha256;
    uint64_t size = 0;
    std::string preview;
  };
  BodySummary Summarize(size_t body);
  void Fill(const Entry& entry, void* described);  // Of the type that its kind's list holds.
  Status SaveBodies(const Entry& entry, const Path& folder, std::set<std::string>& saved);

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::unordered_map<uint64_t, size_t> by_id_;
  std::array<Usage, static_cast<size_t>(Kind::kCount)> usage_;
  Bodies bodies_;
  std::string key_log_;
  std::set<std::string> cuts_;
};

}  // namespace blastcell::network
