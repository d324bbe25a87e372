#pragma once
#include <memory>
#include <mutex>
#include <string>

#include "base/files.h"

namespace blastcell::network {

// The certificate authority that templates trust. Its key never leaves the server. Thread-safe.
class Authority {
 public:
  static Expected<std::unique_ptr<Authority>> Open(const Path& folder);  // Made on first use.
  ~Authority();
  [[nodiscard]] const std::string& certificate() const { return certificate_; }
  // A certificate for a host name or an address, valid around that time, and its key, in PEM.
  Expected<std::string> Issue(const std::string& host, int64_t wall_millis);

 private:
  struct Keys;
  explicit Authority(std::string pem);
  Status LoadKeys();

  const std::string pem_;  // The certificate, its key, and the key that all servers share.
  const std::string certificate_;
  std::mutex mutex_;
  std::unique_ptr<Keys> keys_;  // Parsed when first needed: OpenSSL is slow to start.
};

}  // namespace blastcell::network
