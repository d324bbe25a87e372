#pragma once
#include <sys/types.h>

#include <optional>

namespace blastcell::http {

// The account that owns the other end of a connected TCP or Unix socket, by the kernel's word.
// Nothing if that end is on another host, or has already been closed.
std::optional<uid_t> PeerAccount(int socket);

}  // namespace blastcell::http
