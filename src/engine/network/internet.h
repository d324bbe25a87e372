#pragma once
#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/traffic.h"
#include "protocol/addresses.h"

namespace blastcell::network {

inline constexpr char kTapName[] = "tap0";

// The operator's settings, for the whole server.
struct Policy {
  std::vector<std::string> open_ranges;  // Private CIDR ranges that an allowlist may reach.
};

// One sandbox's settings.
struct Settings {
  std::string mode = "fake";       // Or "none".
  std::vector<std::string> allow;  // HOST:PORT, for TCP. HOST may start with "*.".
  std::string profile;             // Scripted answers, as made by engine/network/profile.h.
  int64_t clock_offset_ms = 0;     // The guest's wall clock minus ours.
  // Whether allowed connections are opened up (TLS too) and what comes back is archived. A
  // template build turns this off, and its bytes pass untouched.
  bool inspect_allowed = true;
  void Fields(auto& field) { field(mode, allow, profile, clock_offset_ms, inspect_allowed); }
};
Status Validate(const Settings& settings);  // kBadInput names the mistake.

// A listener in the fake internet that records who reached it. It answers in mode "none" too.
struct Callback {
  std::string host;   // A name, "*.name" or an address. Empty: any.
  uint16_t port = 0;  // 0: any.
};

// One sandbox's wire, and the internet at its other end. Thread-safe. Destruction may take tens of
// milliseconds, and leaves no process, namespace or file.
class Link {
 public:
  virtual ~Link() = default;
  // For the VMM: a TAP device opened with IFF_NO_PI and IFF_VNET_HDR, and its namespace.
  [[nodiscard]] virtual int tap() const = 0;
  [[nodiscard]] virtual int network_namespace() const = 0;
  // For a VMM that opens kTapName itself, as `user` inside that namespace: makes the device
  // persistent and closes tap(). Call it before Start, and with no other call under way.
  virtual Status ReleaseTap(uid_t user) = 0;
  // Called once, just before the guest runs, and on the critical path of a create. Fails unless
  // every guard is in place.
  virtual Status Start(const Settings& settings) = 0;
  // Whether it is as Start left it: the guest has sent no frame, and nothing below was called.
  virtual bool IsUntouched() = 0;
  virtual Status SetClockOffset(int64_t millis) = 0;  // Of a started link.
  // The `network` of a report, as recorded so far.
  virtual model::Traffic Report() = 0;
  // Why that record is not complete: the helper died, or a cap cut something.
  virtual std::vector<std::string> Problems() = 0;
  // Writes the capture, the receipts, the key log and the bodies below `folder`: capture.pcap,
  // egress.ndjson, tls-keys.log and bodies/SHA256.
  virtual Status SaveEvidence(const Path& folder) = 0;
  [[nodiscard]] virtual std::vector<pid_t> pids() const = 0;

  // The rest needs a started link. Callbacks and peers take effect before the call returns, and a
  // fork inherits neither.
  // Adds an entry to the report's `callbacks`, which lists the lookups and connections that match.
  virtual Status AddCallback(const Callback& callback) = 0;
  // A private link, one way: this guest's TCP connections to `name` reach the same port of the
  // guest behind `peer`, which is asked at each connection and gives null once that is gone.
  using Peer = std::function<std::shared_ptr<Link>()>;
  virtual Status AddPeer(const std::string& name, Peer peer) = 0;
  virtual Status RemovePeer(const std::string& name) = 0;  // Open connections end too.
  // From now on, made-up scripts and answers are marked (protocol/marks.h).
  virtual Status MarkAnswers() = 0;
  // For a guest that has come to rest: offers a marked command on each connection that no service
  // understands, and ends those that have had one.
  virtual Status OfferCommands() = 0;
  // A non-blocking TCP connection to a port of the guest, which sees it come from the gateway.
  virtual Expected<Fd> Dial(uint16_t port, Deadline deadline) = 0;
};

// What all links of a server share: the certificate authority and the egress policy. Thread-safe.
class Internet {
 public:
  // `folder` is durable and private to this class; links keep their files in `scratch`.
  static Expected<std::unique_ptr<Internet>> Open(const Path& folder, const Path& scratch,
                                                  Policy policy);
  virtual ~Internet() = default;
  // Returns as soon as the TAP device exists, so that the VMM can start; the rest of the set-up
  // goes on until Link::Start. A link may wait unused in a slot for any length of time.
  virtual Expected<std::shared_ptr<Link>> Prepare() = 0;
  [[nodiscard]] virtual std::string certificate() const = 0;  // The CA's, in PEM, for templates.
};

}  // namespace blastcell::network
