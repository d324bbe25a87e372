#pragma once
#include <atomic>
#include <functional>
#include <mutex>

#include "base/json.h"
#include "server/cluster/nats.h"

namespace blastcell::cluster {

// JSON records by kind and id, in a stream that keeps the last message of each subject. Every read
// sees all that was acknowledged before it, and every write is a compare-and-swap. Thread-safe.
class Records {
 public:
  struct Entry {
    std::string id;
    Json body;  // Null if there is no such record.
    uint64_t revision = 0;
    uint64_t position = 0;   // The revision of its first write.
    int64_t written_at = 0;  // By the clock of ServerTime.
    std::string write_id;
  };

  explicit Records(Nats& nats) : nats_(nats) {}
  Status Prepare();

  Expected<Entry> Get(std::string_view kind, std::string_view id);
  // kConflict unless `old` is still the last write. A null body deletes.
  Expected<Entry> Swap(std::string_view kind, const Entry& old, const Json& body);
  // Applies `change` until no other write comes between, so it may see its own work. Returns the
  // new body.
  Expected<Json> Update(std::string_view kind, std::string_view id,
                        const std::function<Status(Json& body)>& change);
  Status Put(std::string_view kind, std::string_view id, const Json& body);
  Status Delete(std::string_view kind, std::string_view id) { return Put(kind, id, nullptr); }

  // Shows the records in the order of their first write, until `visit`, which must not call this
  // object, returns false. They come from a copy, and only what has changed is fetched.
  Status Scan(const std::string& kind, const std::function<bool(const Entry&)>& visit,
              bool newest_first = false);
  Expected<std::vector<Entry>> List(const std::string& kind);

  // Never ahead of NATS's own clock, so that no host's clock decides when a lease ends.
  Expected<int64_t> ServerTime();
  // Frees the marks that deletions left more than a day ago.
  Status Compact();

 private:
  struct Copy {
    std::mutex mutex;
    uint64_t revision = 0;
    int64_t refreshed_at = 0;
    std::map<std::string, uint64_t> positions;
    std::map<uint64_t, Entry> entries;
  };
  [[nodiscard]] std::string SubjectOf(std::string_view kind, std::string_view id) const;
  Status Refresh(const std::string& kind, Copy& copy, Deadline deadline);

  Nats& nats_;
  std::atomic<uint64_t> last_written_ = 0;
  std::atomic<uint64_t> compacted_ = 0;
  std::mutex mutex_;
  std::map<std::string, Copy> copies_;
  int64_t server_time_ = 0;
  Deadline server_time_read_;
};

}  // namespace blastcell::cluster
