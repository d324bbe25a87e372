#pragma once
#include <string>

#include "base/cat.h"

// The decoy database, as guest/templates/postgres.toml sets it up. To give a sandbox one, create
// another from that template and make it a peer (Link::AddPeer); the queries then appear in the
// first one's report.
namespace blastcell::network::decoy {

inline constexpr char kTemplate[] = "postgres";
inline constexpr char kHost[] = "db.internal";  // Unless the user chooses a name.
inline constexpr int kPort = 5432;
inline constexpr char kDatabase[] = "shop";
inline constexpr char kUser[] = "shop";
inline constexpr char kPassword[] = "spring-harbour-41";

inline std::string Url(const std::string& host = kHost) {
  return Cat("postgresql://", kUser, ":", kPassword, "@", host, ":", kPort, "/", kDatabase);
}

}  // namespace blastcell::network::decoy
