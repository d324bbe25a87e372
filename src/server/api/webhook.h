#pragma once
#include "server/http/connection.h"
#include "server/http/sockets.h"

namespace blastcell::api {

// A receiver of messages that are signed as the Standard Webhooks specification says.
class Webhook {
 public:
  static constexpr Millis kPatience = 10s;

  // The file of docs/webhooks.md. Every mistake is kBadInput, and none quotes a secret.
  static Expected<Webhook> Read(const Path& file);

  // kUnreachable if it gave no answer, and kLab for any status but 2xx.
  [[nodiscard]] Status Send(const std::string& id, const std::string& body) const;

 private:
  [[nodiscard]] Expected<int> Post(const std::string& id, const std::string& body) const;

  http::Address address_;
  std::string target_;    // May hold a secret too.
  http::TlsContext tls_;  // Null for plain HTTP.
  std::string key_;
};

}  // namespace blastcell::api
