#pragma once
#include <atomic>
#include <string_view>

#include "base/fd.h"
#include "engine/network/fields.h"

// blastcell-internet plays the whole internet for one guest, in a jail.
namespace blastcell::network::helper {

// The lab's server, as the helper sees it. Thread-safe.
class Server {
 public:
  struct Answer {
    std::string text;
    Fd fd;
  };
  virtual ~Server() = default;
  virtual void Tell(const Notice& notice) = 0;
  virtual Answer Ask(Notice notice) = 0;

  uint64_t NewId() { return ++last_id_; }
  void TellOnce(Cut cut);

 private:
  std::atomic<uint64_t> last_id_ = 0;
  std::atomic<unsigned> told_ = 0;
};

// One entry of the report. What is added is in the server's hands before the call returns, so a
// service records first and answers afterwards.
class Receipt {
 public:
  Receipt() = default;  // Records nothing.
  Receipt(Server& server, Kind kind) : server_(&server), kind_(kind), id_(server.NewId()) {}
  [[nodiscard]] uint64_t id() const { return id_; }
  explicit operator bool() const { return server_ != nullptr; }

  // The first value of a field stands, and a list grows. Long text is cut, and then ends in "...".
  void Add(std::vector<Field> fields) const;
  void Append(std::string_view body, std::string_view bytes) const;

 private:
  Server* server_ = nullptr;
  Kind kind_ = Kind::kCount;
  uint64_t id_ = 0;
};

}  // namespace blastcell::network::helper
