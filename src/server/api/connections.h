#pragma once
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/http/connection.h"

namespace blastcell::api {

// The connections of one listener. When it is full, a newcomer takes the place of one that carries
// no call with a key: the oldest, of the address that has most such. So idle connections, slow
// requests and slow readers keep nobody out, even where a proxy gives all one address. Thread-safe.
class Connections {
 public:
  using Pointer = std::shared_ptr<http::Connection>;

  explicit Connections(size_t capacity) : capacity_(capacity) {}
  bool Add(const Pointer& connection, const std::string& address);  // False if none can give way.
  void Protect(const Pointer& connection, bool in_keyed_call);
  void Remove(const Pointer& connection);  // Once for each Add, also after it has given way.
  void ShutDownAll();
  bool AwaitEmpty(Deadline deadline);

 private:
  struct Slot {
    std::string address;
    Deadline since;
    bool in_keyed_call = false;
  };
  bool Evict();

  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable removed_;
  std::map<Pointer, Slot> slots_;
  size_t unremoved_ = 0;
};

}  // namespace blastcell::api
