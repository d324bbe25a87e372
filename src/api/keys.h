#pragma once
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/role.h"
#include "store/store.h"

namespace blastcell::api {

struct Key {
  std::string name;
  Role role = Role::kRead;
  std::string created_at;
};

// API keys. A key is 256 random bits, so its SHA-256 is all that needs storing. Thread-safe.
class Keys {
 public:
  explicit Keys(store::Store& store) : store_(store) {}
  Status Load();

  Expected<std::string> Create(const std::string& name, Role role);  // Returns the secret.
  // An admin's key that is never stored or listed. It ends with `lifetime`, with the server, and
  // when any key is revoked.
  std::string Lend(const std::string& name, Millis lifetime);
  Status Revoke(const std::string& name);
  std::vector<Key> List();  // By name.
  std::optional<Key> Find(std::string_view secret);

 private:
  void Refresh(Millis max_age);

  store::Store& store_;
  Deadline loaded_;
  std::mutex mutex_;
  std::map<std::string, Key> by_hash_;
  std::map<std::string, std::pair<Key, Deadline>> lent_;
};

Role RoleNamed(std::string_view name);  // kAnyone for an unknown name.

}  // namespace blastcell::api
