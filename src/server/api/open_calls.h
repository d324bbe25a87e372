#pragma once
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "server/api/call.h"
#include "server/api/keys.h"

namespace blastcell::api {

// Looks after the calls under way: it keeps the quiet ones alive, and cuts those whose key has been
// revoked or has expired. Thread-safe.
class OpenCalls {
 public:
  OpenCalls(Keys& keys, size_t capacity);
  ~OpenCalls();

  // False if the key has its share: three quarters of the capacity that other keys leave.
  bool Add(Call& call);
  void Remove(Call& call);
  void CutRevoked();  // It also happens by itself, within a second or two.

 private:
  std::jthread Every(Millis period, std::function<void()> work);
  void KeepAlive();

  Keys& keys_;
  const size_t capacity_;
  std::mutex mutex_;
  std::map<std::string, std::set<Call*>> by_key_;  // By its id; "" has those without one.
  size_t keyed_ = 0;
  Fd stop_event_;
  std::vector<std::jthread> threads_;
};

}  // namespace blastcell::api
