#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "codec/codec.h"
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

// The settings in which our streams differ, as JetStream names them.
struct StreamLimits {
  std::optional<std::string> retention;
  std::optional<int64_t> max_msgs_per_subject;
  std::optional<int64_t> max_age;  // In nanoseconds.
};
BOOST_DESCRIBE_STRUCT(StreamLimits, (), (retention, max_msgs_per_subject, max_age))

struct StreamMessage {
  std::string subject;
  std::string data;
  uint64_t sequence = 0;  // 0: there is none.
  int64_t time = 0;       // By the server's clock.
};

// JetStream's answer to a message that it has stored.
struct Acknowledgement {
  uint64_t sequence = 0;
  bool duplicate = false;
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

  // A request to JetStream, repeated through elections and restarts for the length of one lease.
  // Its "no such message" is kNotFound, and its "wrong last sequence" is kConflict.
  Expected<Acknowledgement> Call(const std::string& subject, std::string_view data,
                                 const Headers& headers = {});
  // Creates the stream for the subjects below `purpose`, unless it is there.
  Status EnsureStream(const std::string& purpose, const StreamLimits& limits);
  Expected<StreamMessage> FetchLast(std::string_view purpose, const std::string& subject);
  // The first message with at least that sequence number. The subject may have wildcards.
  Expected<StreamMessage> FetchNext(std::string_view purpose, const std::string& subject,
                                    uint64_t sequence, std::optional<Deadline> deadline = {});

 private:
  explicit Nats(const Settings& settings) : settings_(settings) {}

  const Settings& settings_;
  __natsConnection* connection_ = nullptr;
};

}  // namespace blastcell::cluster
