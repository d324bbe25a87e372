#pragma once
#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/expected.h"
#include "base/json_fwd.h"

namespace blastcell::store {

class Database;

// What a record is found by.
struct Entry {
  int64_t time = 0;
  std::vector<std::string> tags;       // Each matches only as a whole.
  std::vector<std::string> terms;      // Any part of one matches.
  std::set<std::string> fuzzy_hashes;  // For Index::Nearest.
};

// An entry has this word if one of its terms holds one of `texts`, or if it has one of `tags`.
struct Word {
  std::vector<std::string> texts;
  std::vector<std::string> tags;
};

struct Search {
  std::vector<std::string> tags;                        // All of these,
  std::vector<Word> words;                              // and all of these.
  int64_t since = std::numeric_limits<int64_t>::min();  // The time is at least this,
  int64_t until = std::numeric_limits<int64_t>::max();  // and less than this.
  int64_t limit = 100;
  int64_t offset = 0;
};

struct Neighbour {
  std::string id;
  int distance = 0;
};

// An inverted index of the jobs. A search reads only the entries that hold its rarer runs of three
// bytes, so its cost hardly depends on how many there are. The store notes each change of a job
// in the same transaction, and Update works those off. Thread-safe.
class Index {
 public:
  using Describer = std::function<Expected<Entry>(const Json& record)>;
  using Distance = std::function<std::optional<int>(const std::string& fuzzy_hash)>;

  explicit Index(Database& database) : database_(database) {}

  // Brings the next few changed records up to date. Returns whether more were waiting then.
  Expected<bool> Update(const Describer& describe);
  Expected<std::vector<std::string>> Find(const Search& search);  // Ids, the newest first.
  // The entries with a fuzzy hash that has a distance, the nearest first. This reads every hash.
  Expected<std::vector<Neighbour>> Nearest(const Distance& distance, size_t limit);

 private:
  Database& database_;
  std::mutex updating_;
};

}  // namespace blastcell::store
