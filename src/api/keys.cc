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
  for (const Json& record : TRY(store_.List("key", {}))) {
    by_hash_[Text(record, "sha256")] = {Text(record, "name"), RoleNamed(Text(record, "role")),
                                        Text(record, "created_at")};
  }
  return {};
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
  const std::lock_guard lock(mutex_);
  TRY(store_.Delete("key", name));
  if (std::erase_if(by_hash_, [&](const auto& entry) { return entry.second.name == name; }) == 0) {
    return Fail(Fault::kNotFound, "no key '", Printable(name), "'");
  }
  lent_.clear();
  return {};
}

std::vector<Key> Keys::List() {
  const std::lock_guard lock(mutex_);
  std::vector<Key> keys;
  keys.reserve(by_hash_.size());
  for (const auto& [hash, key] : by_hash_) keys.push_back(key);
  std::ranges::sort(keys, {}, &Key::name);
  return keys;
}

std::optional<Key> Keys::Find(std::string_view secret) {
  const std::string hash = Sha256(secret);
  const std::lock_guard lock(mutex_);
  if (const auto lent = lent_.find(hash); lent != lent_.end() && Now() < lent->second.second) {
    return lent->second.first;
  }
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return {};
  return found->second;
}

}  // namespace blastcell::api
