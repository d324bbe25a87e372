#pragma once
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/store/store.h"
#include "server/api/caller.h"

namespace blastcell::api {

struct Key : KeyInfo {
  std::string id;  // No secret.
};

// A key as it is stored, by its name.
struct KeyRecord : KeyInfo {
  static constexpr char kKind[] = "key";

  std::string sha256;  // Of the secret.
};
BOOST_DESCRIBE_STRUCT(KeyRecord, (KeyInfo), (sha256))

// API keys. A key is 256 random bits, so its SHA-256 is all that needs storing. Thread-safe.
class Keys {
 public:
  explicit Keys(store::Store& store) : store_(store) {}
  Status Load();

  Expected<std::string> Create(const std::string& name, Role role);  // Returns the secret.
  // A console session: an admin's key that is never stored or listed, and which only this server
  // knows. It ends with `lifetime`, with the server, and when any key is revoked.
  std::string BeginSession(const std::string& name, Millis lifetime);
  void EndSession(const std::string& id);  // Leaves any other key alone.
  static bool IsSession(std::string_view id);

  // This server refuses the key from now on, even if the store fails, which is then the error.
  Status Revoke(const std::string& name);
  void RetryRevocations();  // Those that the store failed to take.

  std::vector<Key> List();  // By name.
  std::optional<Key> Find(std::string_view secret);
  std::optional<Key> FindById(std::string_view id);  // Nothing once it is revoked or has expired.
  // An HMAC that any server which knows the key can repeat; empty if this one does not.
  std::string Sign(std::string_view id, std::string_view text);

 private:
  void Refresh(Millis max_age);
  Status StoreRevocation(const std::string& name);
  std::string HashOf(std::string_view id);  // Of a valid key, or else empty. Needs `mutex_`.
  std::optional<Key> KeyWith(const std::string& hash);  // Needs `mutex_`.

  store::Store& store_;
  Deadline loaded_;
  std::mutex mutex_;
  std::map<std::string, Key> by_hash_;
  std::map<std::string, std::pair<Key, Deadline>> sessions_;
  std::map<std::string, std::string> revoked_;  // Hashes that the store still has, by name.
};

}  // namespace blastcell::api
