#include "server/api/tickets.h"

#include <openssl/crypto.h>

#include "base/text.h"

namespace blastcell::api {
namespace {

// KEY-ID.EXPIRY.SIGNATURE, or empty if the key is gone.
std::string Ticket(Keys& keys, const std::string& key_id, int64_t expiry, std::string_view path,
                   std::string_view name) {
  const std::string signature = keys.Sign(key_id, Cat(expiry, " ", path, " ", name));
  return signature.empty() ? "" : Cat(key_id, ".", expiry, ".", signature);
}

}  // namespace

std::string IssueTicket(Keys& keys, const std::string& key_id, std::string_view path,
                        std::string_view name, int64_t now) {
  return Ticket(keys, key_id, now + kTicketLifetime.count(), path, name);
}

std::optional<Key> RedeemTicket(Keys& keys, std::string_view ticket, std::string_view path,
                                std::string_view name, int64_t now) {
  const std::vector<std::string> parts = Split(ticket, '.');
  const int64_t expiry = parts.size() == 3 ? ParseInteger(parts[1]).value_or(0) : 0;
  if (expiry <= now) return {};
  std::optional<Key> key = keys.FindById(parts[0]);
  const std::string right = Ticket(keys, parts[0], expiry, path, name);
  if (right.size() != ticket.size() ||
      CRYPTO_memcmp(right.data(), ticket.data(), right.size()) != 0) {
    return {};
  }
  return key;
}

}  // namespace blastcell::api
