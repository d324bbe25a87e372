#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/json_fwd.h"
#include "server/cluster/settings.h"

struct __natsConnection;
struct __natsSubscription;

namespace blastcell::cluster {

struct Message {
  std::string subject;
  std::string reply;
  std::string data;
};

class Subscription {
 public:
  explicit Subscription(__natsSubscription* handle);
  [[nodiscard]] std::optional<Message> Next(Millis wait) const;

 private:
  std::shared_ptr<__natsSubscription> handle_;
};

// One connection, which finds its way back after any outage. Thread-safe.
class Nats {
 public:
  using Headers = std::map<std::string, std::string>;

  static Expected<std::unique_ptr<Nats>> Connect(const Settings& settings);
  ~Nats();

  [[nodiscard]] bool connected() const;
  // Below this cluster's name.
  [[nodiscard]] std::string Subject(std::string_view rest) const;
  [[nodiscard]] std::string StreamName(std::string_view purpose) const;

  // At most once.
  void Publish(const std::string& subject, std::string_view data, const std::string& reply = "");
  Expected<Subscription> Subscribe(const std::string& subject);
  // kTimeout if nobody listens or answers.
  Expected<std::string> Request(const std::string& subject, std::string_view data, Millis wait,
                                const Headers& headers = {});

  // A request to JetStream, repeated through elections and restarts, by default for one lease.
  // Its "no such message" is kNotFound, and its "wrong last sequence" is kConflict.
  Expected<Json> Call(const std::string& subject, std::string_view data,
                      const Headers& headers = {}, std::optional<Deadline> deadline = {});
  // Creates the stream for the subjects below `purpose`, unless it is there.
  Status EnsureStream(const std::string& purpose, Json config);
  // `which` is a request of the JetStream API's STREAM.MSG.GET.
  struct Stored {
    std::string subject;
    std::string data;
    uint64_t sequence = 0;  // 0: there is none.
    int64_t time = 0;       // By the server's clock.
  };
  Expected<Stored> Fetch(std::string_view purpose, const Json& which,
                         std::optional<Deadline> deadline = {});

 private:
  explicit Nats(const Settings& settings) : settings_(settings) {}

  const Settings& settings_;
  __natsConnection* connection_ = nullptr;
};

}  // namespace blastcell::cluster
