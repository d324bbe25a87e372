#pragma once
#include <atomic>
#include <functional>
#include <mutex>
#include <set>

#include "engine/store/typed.h"
#include "server/cluster/nats.h"

namespace blastcell::cluster {

// One write of a record. `{id}` stands for a record that was never written.
struct Revision {
  std::string id;
  uint64_t revision = 0;
  uint64_t position = 0;   // The revision of its first write. 0 if there is no such record.
  int64_t written_at = 0;  // By the clock of Records::ServerTime.
};

template <typename T>
struct Stored : Revision {
  std::optional<T> value;  // Empty if there is no such record; never in a scan or a list.
};

struct ScanOptions {
  bool newest_first = false;
  bool strict = false;  // As in store::Query: a damaged record is an error, and not left out.
};

// Records by kind and id, in a stream that keeps the last message of each subject. Every read sees
// all that was acknowledged before it, and every write is a compare-and-swap. A record is a
// described struct that names its kind as `kKind`, as in engine/store/typed.h. Thread-safe.
class Records {
 public:
  explicit Records(Nats& nats) : nats_(nats) {}
  Status Prepare();

  template <typename T>
  Expected<Stored<T>> Get(std::string_view id) {
    return Typed<T>(TRY(GetEntry(T::kKind, id)));
  }

  // These two give kConflict unless `old` is still the last write.
  template <typename T>
  Expected<Revision> Swap(const Revision& old, const T& value) {
    return SwapText(T::kKind, old, codec::Encode(value));
  }
  Status Erase(std::string_view kind, const Revision& old);

  // Applies `change` until no other write comes between, so it may see its own work. An empty value
  // is no record. Returns the new value.
  template <typename T>
  Expected<std::optional<T>> Update(std::string_view id,
                                    const std::function<Status(std::optional<T>& value)>& change) {
    std::optional<T> value;
    TRY(Rewrite(T::kKind, id, [&](const Entry& old) -> Expected<std::optional<std::string>> {
      value = TRY(Typed<T>(old)).value;
      const std::string before = value ? codec::Encode(*value) : "";
      TRY(change(value));
      std::string after = value ? codec::Encode(*value) : "";
      return after == before ? std::nullopt : std::optional(std::move(after));
    }));
    return value;
  }

  template <typename T>
  Status Put(std::string_view id, const T& value) {
    return PutText(T::kKind, id, codec::Encode(value));
  }
  Status Delete(std::string_view kind, std::string_view id) { return PutText(kind, id, ""); }

  // Shows the records in the order of their first write, until `visit`, which must not call this
  // object, returns false. They come from a copy, and only what has changed is fetched.
  template <typename T>
  Status Scan(const std::function<bool(const Stored<T>&)>& visit, ScanOptions options = {}) {
    Status whole;
    const auto show = [&](const Entry& entry) {
      const Expected<Stored<T>> record = Typed<T>(entry);
      if (record) return visit(*record);
      whole = options.strict ? Failure(record.error()) : SetAside(record.error());
      return whole.has_value();
    };
    TRY(ScanEntries(T::kKind, show, options.newest_first));
    return whole;
  }

  template <typename T>
  Expected<std::vector<Stored<T>>> List(ScanOptions options = {}) {
    std::vector<Stored<T>> all;
    const auto take = [&](const Stored<T>& record) {
      all.push_back(record);
      return true;
    };
    TRY(Scan<T>(take, options));
    return all;
  }

  // Never ahead of NATS's own clock, so that no host's clock decides when a lease ends.
  Expected<int64_t> ServerTime();
  // Frees the marks that deletions left more than a day ago.
  Status Compact();

  // For code that handles records of any kind, as the store and the leases do. The text of a record
  // is JSON, and an empty one deletes.
  struct Entry : Revision {
    std::shared_ptr<const Json> body;  // Null if there is no such record.
    std::string write_id;
  };
  Expected<Entry> GetEntry(std::string_view kind, std::string_view id);
  Expected<Revision> SwapText(std::string_view kind, const Revision& old, const std::string& text);
  Status PutText(std::string_view kind, std::string_view id, const std::string& text);
  Status ScanEntries(const std::string& kind, const std::function<bool(const Entry&)>& visit,
                     bool newest_first = false);
  Expected<std::vector<Entry>> ListEntries(const std::string& kind);

  template <typename T>
  static Expected<Stored<T>> Typed(const Entry& entry) {
    Stored<T> record{entry};
    if (entry.body) record.value = TRY(store::FromBody<T>(*entry.body, entry.id));
    return record;
  }

 private:
  struct Copy {
    std::mutex mutex;
    uint64_t revision = 0;
    int64_t refreshed_at = 0;
    std::map<std::string, uint64_t> positions;
    std::map<uint64_t, Entry> entries;
  };
  // Gives the text that replaces a record, or nothing to leave it alone.
  using Rewriter = std::function<Expected<std::optional<std::string>>(const Entry& old)>;

  [[nodiscard]] std::string SubjectOf(std::string_view kind, std::string_view id) const;
  Status Rewrite(std::string_view kind, std::string_view id, const Rewriter& rewrite);
  Status Refresh(const std::string& kind, Copy& copy, Deadline deadline);
  Status SetAside(const Error& damage);  // Logs it, once.

  Nats& nats_;
  std::atomic<uint64_t> last_written_ = 0;
  std::atomic<uint64_t> compacted_ = 0;
  std::mutex mutex_;
  std::map<std::string, Copy> copies_;
  std::set<std::string> logged_;
  int64_t server_time_ = 0;
  Deadline server_time_read_;
};

}  // namespace blastcell::cluster
