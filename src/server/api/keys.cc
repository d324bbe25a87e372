#include "server/api/keys.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "engine/store/typed.h"

namespace blastcell::api {

namespace {

constexpr std::string_view kSessionPrefix = "session-";
constexpr size_t kIdDigits = 16;  // An id is the start of the hash. The rest stays secret.

std::string KeyIdOf(const std::string& hash) { return hash.substr(0, kIdDigits); }

std::string NewSecret() { return "bck_" + Hex(RandomBytes(32)); }

}  // namespace

Status Keys::Load() {
  const std::lock_guard lock(mutex_);
  const std::vector<KeyRecord> records = TRY(store::ReadAll<KeyRecord>(store_));
  const auto before = std::exchange(by_hash_, {});
  for (const KeyRecord& record : records) {
    if (revoked_.contains(record.name) && revoked_[record.name] == record.sha256) continue;
    by_hash_[record.sha256] = {record, KeyIdOf(record.sha256)};
  }
  for (const auto& [hash, key] : before) {
    if (!by_hash_.contains(hash)) sessions_.clear();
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
  const Key key{{name, role, FormatTime(WallMillis())}, KeyIdOf(hash)};
  TRY(store::Write(store_, name, KeyRecord{key, hash}));
  revoked_.erase(name);
  by_hash_[hash] = key;
  return secret;
}

std::string Keys::BeginSession(const std::string& name, Millis lifetime) {
  std::string secret = NewSecret();
  const std::string hash = Sha256(secret);
  const std::lock_guard lock(mutex_);
  std::erase_if(sessions_, [](const auto& entry) { return entry.second.second < Now(); });
  sessions_[hash] = {Key{{name, Role::kAdmin, ""}, Cat(kSessionPrefix, KeyIdOf(hash))},
                     After(lifetime)};
  return secret;
}

void Keys::EndSession(const std::string& id) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(HashOf(id));
}

bool Keys::IsSession(std::string_view id) { return id.starts_with(kSessionPrefix); }

Status Keys::Revoke(const std::string& name) {
  Refresh(0ms);
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(by_hash_, [&](const auto& entry) { return entry.second.name == name; });
  if (found != by_hash_.end()) {
    revoked_[name] = found->first;
    by_hash_.erase(found);
    sessions_.clear();
  } else if (!revoked_.contains(name)) {
    return Fail(Fault::kNotFound, "no key '", Printable(name), "'");
  }
  const Status stored = StoreRevocation(name);
  if (stored) return {};
  return Within(Cat("this server now refuses the key '", name,
                    "', but a restart would undo that until it can be stored"),
                stored.error());
}

Status Keys::StoreRevocation(const std::string& name) {
  const auto record = store::Read<KeyRecord>(store_, name);
  if (!record && record.error().fault != Fault::kNotFound) return Failure(record.error());
  // Another server may have made a new key of that name.
  if (record && record->sha256 == revoked_[name]) TRY(store_.Delete(KeyRecord::kKind, name));
  revoked_.erase(name);
  return {};
}

void Keys::RetryRevocations() {
  const std::lock_guard lock(mutex_);
  while (!revoked_.empty() && StoreRevocation(std::string(revoked_.begin()->first))) {
  }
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
  const bool known = by_hash_.contains(hash) || sessions_.contains(hash);
  lock.unlock();
  Refresh(known ? 1s : 20ms);
  lock.lock();
  return KeyWith(hash);
}

std::optional<Key> Keys::FindById(std::string_view id) {
  std::unique_lock lock(mutex_);
  const bool known = !HashOf(id).empty();
  lock.unlock();
  Refresh(known ? 1s : 0ms);
  lock.lock();
  return KeyWith(HashOf(id));
}

std::string Keys::Sign(std::string_view id, std::string_view text) {
  const std::lock_guard lock(mutex_);
  const std::string hash = HashOf(id);
  return hash.empty() ? "" : Hex(HmacSha256(hash, text));
}

std::string Keys::HashOf(std::string_view id) {
  const auto first_from = [](const auto& keys, std::string_view start) {
    const auto found = keys.lower_bound(std::string(start));
    return found == keys.end() ? "" : found->first;
  };
  const std::string hash = IsSession(id) ? first_from(sessions_, id.substr(kSessionPrefix.size()))
                                         : first_from(by_hash_, id);
  const std::optional<Key> key = KeyWith(hash);
  return key && key->id == id ? hash : "";
}

std::optional<Key> Keys::KeyWith(const std::string& hash) {
  if (hash.empty()) return {};
  if (const auto session = sessions_.find(hash);
      session != sessions_.end() && Now() < session->second.second) {
    return session->second.first;
  }
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return {};
  return found->second;
}

}  // namespace blastcell::api
