#pragma once
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "engine/network/egress.h"

namespace blastcell::network {

inline constexpr size_t kMaxTunnels = 64;  // Open at once, for one link.
inline constexpr size_t kMaxPeers = 32;

// Connects a non-blocking socket. Gives up if `cancel` is hung up on.
Status ConnectTo(int socket, const Endpoint& to, Deadline deadline, int cancel = -1);

// The connections that leave one link, for an allowed host or a linked sandbox. The helper gets a
// Unix socket, and a thread here copies the bytes unread: a socket of the host's own network could
// be pointed somewhere else by whoever holds it. Destruction ends them all. Thread-safe.
class EgressProxy {
 public:
  struct Decision {
    bool allowed = false;
    std::string address;  // The one that was tried last.
    std::string reason;   // Why it was denied or failed, or that it is a private link.
    Fd socket;            // For the helper, if the connection was made.
  };
  using Reply = std::function<void(const Decision&)>;

  EgressProxy(std::shared_ptr<const EgressPolicy> policy, std::vector<Route> allowed)
      : policy_(std::move(policy)), allowed_(std::move(allowed)) {}
  ~EgressProxy();

  // Calls `reply` once, perhaps later and on another thread. Host and port are hostile.
  void Open(const std::string& host, uint16_t port, const Reply& reply);
  Status AddPeer(const std::string& name, Link::Peer peer);
  Status RemovePeer(const std::string& name);
  std::vector<Route> Routes();
  static bool OnOwnThread();  // Whether the caller runs on the thread of some connection.

 private:
  struct Tunnel {
    std::string host;
    uint16_t port = 0;
    Link::Peer peer;
    Fd inner;  // Our end of the helper's socket. Shutting it down ends the thread.
    Fd helpers_end;
    std::atomic<bool> ended = false;
    std::jthread thread;
  };
  Status Begin(const std::string& host, uint16_t port, const Reply& reply);
  void Run(Tunnel& tunnel, const Reply& reply) const;
  Expected<Fd> ConnectOut(const Tunnel& tunnel, Decision& decision) const;

  const std::shared_ptr<const EgressPolicy> policy_;
  const std::vector<Route> allowed_;
  std::mutex mutex_;
  std::map<std::string, Link::Peer> peers_;
  std::list<Tunnel> tunnels_;
};

}  // namespace blastcell::network
