#include "api/keys.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"

namespace blastcell::api {

namespace {

std::string NewSecret() { return "bck_" + Hex(RandomBytes(32)); }

}  // namespace

Role RoleNamed(std::string_view name) {
  for (const Role role : {Role::kRead, Role::kSubmit, Role::kAdmin}) {
    if (NameOf(role) == name) return role;
  }
  return Role::kAnyone;
}

Status Keys::Load() {
  const std::lock_guard lock(mutex_);
  const std::vector<Json> records = TRY(store_.List("key", {}));
  const auto before = std::exchange(by_hash_, {});
  for (const Json& record : records) {
    by_hash_[Text(record, "sha256")] = {Text(record, "name"), RoleNamed(Text(record, "role")),
                                        Text(record, "created_at")};
  }
  for (const auto& [hash, key] : before) {
    if (!by_hash_.contains(hash)) lent_.clear();
  }
  loaded_ = Now();
  return {};
}

// Other servers make and revoke keys too. While the store is away, so is all that a key opens.
void Keys::Refresh(Millis max_age) {
  std::unique_lock lock(mutex_);
  if (!store_.shared() || Now() - loaded_ < max_age) return;
  lock.unlock();
  if (Load()) return;
  lock.lock();
  loaded_ = Now();
}

Expected<std::string> Keys::Create(const std::string& name, Role role) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("._@-").find(c) != std::string_view::npos;
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, plain) ||
      !std::isalnum(static_cast<unsigned char>(name[0]))) {
    return Fail(Fault::kBadInput,
                "a key's name is a letter or digit, and up to 63 more of those or of . _ @ -");
  }
  const auto turn = TRY(store_.Lock("keys", NoProgress));
  Refresh(0ms);
  const std::lock_guard lock(mutex_);
  if (std::ranges::any_of(by_hash_, [&](const auto& entry) { return entry.second.name == name; })) {
    return Fail(Fault::kBadInput, "there is already a key called '", name, "'");
  }
  std::string secret = NewSecret();
  const std::string hash = Sha256(secret);
  const Key key{name, role, FormatTime(WallMillis())};
  const Json record{
      {"name", name}, {"role", NameOf(role)}, {"created_at", key.created_at}, {"sha256", hash}};
  TRY(store_.Put("key", name, record));
  by_hash_[hash] = key;
  return secret;
}

std::string Keys::Lend(const std::string& name, Millis lifetime) {
  std::string secret = NewSecret();
  const std::lock_guard lock(mutex_);
  std::erase_if(lent_, [](const auto& entry) { return entry.second.second < Now(); });
  lent_[Sha256(secret)] = {Key{name, Role::kAdmin}, After(lifetime)};
  return secret;
}

Status Keys::Revoke(const std::string& name) {
  Refresh(0ms);
  const std::lock_guard lock(mutex_);
  TRY(store_.Delete("key", name));
  if (std::erase_if(by_hash_, [&](const auto& entry) { return entry.second.name == name; }) == 0) {
    return Fail(Fault::kNotFound, "no key '", Printable(name), "'");
  }
  lent_.clear();
  return {};
}

std::vector<Key> Keys::List() {
  Refresh(0ms);
  const std::lock_guard lock(mutex_);
  std::vector<Key> keys;
  keys.reserve(by_hash_.size());
  for (const auto& [hash, key] : by_hash_) keys.push_back(key);
  std::ranges::sort(keys, {}, &Key::name);
  return keys;
}

std::optional<Key> Keys::Find(std::string_view secret) {
  if (secret.empty()) return {};
  const std::string hash = Sha256(secret);
  std::unique_lock lock(mutex_);
  const bool known = by_hash_.contains(hash) || lent_.contains(hash);
  lock.unlock();
  Refresh(known ? 1s : 20ms);
  lock.lock();
  if (const auto lent = lent_.find(hash); lent != lent_.end() && Now() < lent->second.second) {
    return lent->second.first;
  }
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return {};
  return found->second;
}

}  // namespace blastcell::api
