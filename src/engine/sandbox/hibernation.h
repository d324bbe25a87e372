#pragma once
#include "engine/sandbox/snapshot.h"
#include "engine/store/typed.h"

namespace blastcell::sandbox {

struct StoredCallback {
  std::string host;
  uint16_t port = 0;
};
BOOST_DESCRIBE_STRUCT(StoredCallback, (), (host, port))

// The record of a sandbox for as long as it hibernates. The rest is in its snapshot's manifest.
struct Hibernation {
  static constexpr char kKind[] = "sandbox";

  std::string id;
  std::string hibernated_as;  // That snapshot.
  std::string owner = kUnknownOwner;
  std::string parent;
  std::string snapshot;  // The one that it was restored from.
  int64_t created_at = 0;
  int64_t expires_at = 0;
  int64_t ttl_ms = 0;
  int64_t idle_ttl_ms = 0;
  std::vector<StoredCallback> callbacks;
  std::map<std::string, std::string> links;  // Sandboxes, by host name.
  std::string network;                       // A network::Settings, as Base64 of base/wire.h.

  static void Annotate(codec::Notes<Hibernation>& notes) {
    notes(&Hibernation::owner).Defaulted();
    notes(&Hibernation::callbacks).Defaulted();
    notes(&Hibernation::links).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(Hibernation, (),
                      (id, hibernated_as, owner, parent, snapshot, created_at, expires_at, ttl_ms,
                       idle_ttl_ms, callbacks, links, network))

}  // namespace blastcell::sandbox
