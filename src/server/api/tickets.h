#pragma once
#include "server/api/keys.h"

// A ticket stands for a key in the address of a frame, which can send no header. It opens one path
// with one `name`, for a minute, and no longer than its key lasts. Nothing is stored.
namespace blastcell::api {

inline constexpr Millis kTicketLifetime = 60s;

std::string IssueTicket(Keys& keys, const std::string& key_id, std::string_view path,
                        std::string_view name, int64_t now = WallMillis());
// The key behind a ticket, if it is good for this path and name.
std::optional<Key> RedeemTicket(Keys& keys, std::string_view ticket, std::string_view path,
                                std::string_view name, int64_t now = WallMillis());

}  // namespace blastcell::api
