#include "engine/network/link.h"

#include <fcntl.h>
#include <poll.h>

#include <future>

#include "base/guarded.h"
#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "base/wire.h"
#include "engine/network/callbacks.h"
#include "engine/network/capture.h"
#include "engine/network/egress_proxy.h"
#include "engine/network/helper_process.h"
#include "engine/network/ledger.h"
#include "engine/network/profile.h"
#include "engine/network/wiring.h"

namespace blastcell::network {
namespace {

constexpr size_t kMaxCertificates = 2000;
constexpr size_t kMaxLoggedDenials = 100;     // In the server's log. The report has the rest.
constexpr uint64_t kFirstOwnId = 1ULL << 40;  // The helper numbers its entries below this.

std::string Describe(Cut cut) {
  switch (cut) {
    case Cut::kConversations:
      return Cat("connections were reset because ", kMaxConversations, " were open at once");
    case Cut::kNames:
      return "the guest looked up too many names for later connections to be tied to them";
    case Cut::kPackets:
      return "the fake internet missed packets that came too fast";
    default:
      return "a service of the fake internet failed";
  }
}

// One thread finishes the set-up, then serves the helper and copies the capture.
class LiveLink final : public Link {
 public:
  explicit LiveLink(Shared shared) : shared_(std::move(shared)), ledger_(shared_.scratch) {}
  ~LiveLink() override {
    stop_.second.Reset();
    if (thread_.joinable()) thread_.join();
    if (started_) (void)helper_.Abandon("was stopped");
  }

  Status Begin() {
    stop_ = TRY(Pipe());
    TRY(wiring_.Begin());
    thread_ = std::thread([this] { Run(); });
    return {};
  }

  [[nodiscard]] int tap() const override { return wiring_.tap(); }
  [[nodiscard]] int network_namespace() const override { return wiring_.network_namespace(); }
  Status ReleaseTap(uid_t user) override {
    TRY(Status(ready_.get()));  // The set-up program holds the device until then.
    return wiring_.ReleaseTap(user);
  }
  [[nodiscard]] std::vector<pid_t> pids() const override {
    return ready_.get() ? helper_.pids() : std::vector<pid_t>();
  }

  Status Start(const Settings& settings) override {
    const std::lock_guard lock(routes_mutex_);
    if (started_) return Fail(Fault::kConflict, "the link has been started before");
    TRY(Validate(settings));
    Fd script;
    if (!settings.profile.empty()) {
      const Script parsed = TRY(ParseProfile(settings.profile));
      script = TRY(MemoryFile(wire::Encode(parsed)));
      profile_sha256_ = Sha256(settings.profile);
    }
    TRY(Status(ready_.get()));
    mode_ = settings.mode;
    allow_ = settings.allow;
    clock_offset_ms_ = settings.clock_offset_ms;
    capture_->SetClockOffset(clock_offset_ms_);
    proxy_.emplace(shared_.policy, *ParseAllowlist(allow_));
    started_ = true;
    return helper_.Send({.type = Order::Type::kStart,
                         .fake = mode_ == "fake",
                         .inspect_allowed = settings.inspect_allowed,
                         .clock_offset_ms = clock_offset_ms_,
                         .routes = proxy_->Routes()},
                        script.get());
  }

  bool IsUntouched() override {
    return started_ && !touched_ && helper_.Health() && capture_->GuestWasSilent();
  }

  Status SetClockOffset(int64_t millis) override {
    TRY(CheckRunning());
    clock_offset_ms_ = millis;
    capture_->SetClockOffset(millis);
    return helper_.Send({.type = Order::Type::kClock, .clock_offset_ms = millis});
  }

  model::Traffic Report() override {
    Settle();
    const std::lock_guard lock(routes_mutex_);
    model::Traffic traffic = ledger_.Lists();
    traffic.mode = mode_;
    traffic.allow = allow_;
    if (!profile_sha256_.empty()) traffic.profile_sha256 = profile_sha256_;
    traffic.callbacks = MatchCallbacks(callbacks_, traffic);
    for (const Route& route : started_ ? proxy_->Routes() : std::vector<Route>()) {
      if (route.type == Route::Type::kPeer) traffic.links.push_back(route.host);
    }
    traffic.cut = Cuts();
    return traffic;
  }

  std::vector<std::string> Problems() override {
    Settle();
    return Cuts();
  }

  Status SaveEvidence(const Path& folder) override {
    TRY(Status(ready_.get()));
    Settle();
    TRY(MakeFolders(folder));
    TRY(capture_->Save(folder / "capture.pcap"));
    return ledger_.Save(folder);
  }

  Status AddCallback(const Callback& callback) override {
    if (callback.host.empty() && callback.port == 0) {
      return Fail(Fault::kBadInput, "a callback needs a host or a port");
    }
    const std::string host = callback.host.empty() ? "*" : TRY(ParseHostPattern(callback.host));
    return ChangeRoutes([&]() -> Status {
      if (callbacks_.size() == kMaxCallbacks) {
        return Fail(Fault::kBadInput, "a sandbox has at most ", kMaxCallbacks, " callbacks");
      }
      callbacks_.push_back({Route::Type::kCallback, host, callback.port});
      return {};
    });
  }

  Status AddPeer(const std::string& name, Peer peer) override {
    const std::string host = CanonicalHost(name);
    if (!IsHostName(host)) return Fail(Fault::kBadInput, "a link's name must be a host name");
    return ChangeRoutes([&] { return proxy_->AddPeer(host, std::move(peer)); });
  }

  Status RemovePeer(const std::string& name) override {
    return ChangeRoutes([&] { return proxy_->RemovePeer(CanonicalHost(name)); });
  }

  Status MarkAnswers() override { return Carry(Order::Type::kMark); }
  Status OfferCommands() override { return Carry(Order::Type::kOffer); }

  Expected<Fd> Dial(uint16_t port, Deadline deadline) override {
    TRY(Touch());
    Fd socket = TRY(wiring_.NewSocket());
    TRY(ConnectTo(socket.get(), {*Address::Parse(kGuestAddress), port}, deadline));
    return socket;
  }

 private:
  Status CheckRunning() {
    return started_ ? helper_.Health() : Fail(Fault::kConflict, "the link has not been started");
  }

  Status Touch() {
    touched_ = true;
    return CheckRunning();
  }

  Status Carry(Order::Type order) {
    TRY(Touch());
    return helper_.Send({.type = order});
  }

  Status ChangeRoutes(const std::function<Status()>& change) {
    TRY(Touch());
    const std::lock_guard lock(routes_mutex_);
    TRY(change());
    std::vector<Route> routes = proxy_->Routes();
    routes.insert(routes.end(), callbacks_.begin(), callbacks_.end());
    return helper_.SendAndWait({.type = Order::Type::kRoutes, .routes = std::move(routes)});
  }

  // Brings the ledger up to date with all that the guest has sent. A failure shows in Cuts.
  void Settle() {
    if (!started_ || helper_.SendAndWait({.type = Order::Type::kSettle})) return;
    helper_drained_.wait_for(5s);
  }

  std::vector<std::string> Cuts() {
    if (const Status& ready = ready_.get(); !ready) return {ready.error().message};
    std::vector<std::string> cuts = ledger_.Cuts();
    for (std::string& cut : capture_->Cuts()) cuts.push_back(std::move(cut));
    if (const Status health = helper_.Health(); !health) cuts.push_back(health.error().message);
    return cuts;
  }

  Status FinishSetup() {
    std::vector<Fd> sockets = TRY(wiring_.Finish());
    capture_.emplace(std::move(sockets.at(0)), shared_.scratch);
    sockets.erase(sockets.begin());
    return helper_.Start(network_namespace(), std::move(sockets));
  }

  void Run() {
    set_ready_.set_value(Guarded([this] { return FinishSetup(); }));
    if (!ready_.get()) return;
    pollfd fds[] = {{stop_.first.get(), POLLIN, 0},
                    {wiring_.setup_ended(), POLLIN, 0},
                    {capture_->fd(), POLLIN, 0},
                    {helper_.fd(), POLLIN, 0}};
    auto& [stop, setup, frames, notices] = fds;
    while (stop.revents == 0) {
      if (poll(fds, std::size(fds), -1) <= 0) continue;
      if (setup.revents != 0) {
        wiring_.ReapSetup();
        setup.fd = -1;
      }
      if (frames.revents != 0 && !capture_->Drain()) frames.fd = -1;
      if (notices.revents != 0 && !ServeHelper()) {
        notices.fd = -1;
        set_helper_drained_.set_value();
      }
    }
  }

  Status ServeHelper() {
    const Status served = Guarded([this]() -> Status {
      const Notice notice = TRY(helper_.Receive());
      if (started_ && Handle(notice)) return {};
      return helper_.Abandon("broke its protocol");
    });
    return served ? served : helper_.Abandon(Cat("was stopped (", served.error().message, ")"));
  }

  // False if no honest helper would have sent it.
  bool Handle(const Notice& notice) {
    if (notice.id >= kFirstOwnId || notice.text.size() > kMaxTextBytes) return false;
    switch (notice.type) {
      case Notice::Type::kReceipt:
        return notice.kind != Kind::kEgress &&
               ledger_.Record(notice.id, notice.kind, notice.fields, GuestTime());
      case Notice::Type::kKeyLog:
        return ledger_.AddKey(notice.text).has_value();
      case Notice::Type::kCut:
        ledger_.NoteCut(Describe(static_cast<Cut>(notice.id)));
        return true;
      case Notice::Type::kCertificate:
        Answer(notice.ticket, Certify(notice.text), {});
        return true;
      case Notice::Type::kTrustStore: {
        const Path store = Environment("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt");
        Answer(notice.ticket, "", ReadFile(store).and_then(MemoryFile).value_or(Fd()));
        return true;
      }
      case Notice::Type::kConnect:
        proxy_->Open(notice.text, notice.port,
                     [this, notice](const EgressProxy::Decision& decision) {
                       RecordEgress(notice, decision);
                       Answer(notice.ticket, "", decision.socket);
                     });
        return true;
      default:
        return notice.type == Notice::Type::kDone;
    }
  }

  void Answer(uint64_t ticket, std::string text, const Fd& fd) {
    (void)helper_.Send({.type = Order::Type::kAnswer, .ticket = ticket, .text = std::move(text)},
                       fd.get());
  }

  std::string Certify(const std::string& host) {
    if (++certificates_ > kMaxCertificates) {
      ledger_.NoteCut(Cat("TLS was refused after ", kMaxCertificates, " certificates"));
      return "";
    }
    const auto issued = shared_.authority->Issue(host, GuestTime());
    if (!issued) ledger_.NoteCut("the lab could not make a TLS certificate");
    return issued.value_or("");
  }

  void RecordEgress(const Notice& request, const EgressProxy::Decision& decision) {
    const std::string host = request.text.substr(0, 255);
    using model::Connection;
    using model::EgressDecision;
    const auto outcome =
        decision.allowed ? model::ConnectionOutcome::kAllowed : model::ConnectionOutcome::kDenied;
    std::vector<Field> fields = {FieldOf<&Connection::outcome>(outcome)};
    if (!decision.reason.empty()) fields.push_back(FieldOf<&Connection::reason>(decision.reason));
    (void)ledger_.Record(request.id, Kind::kConnection, fields, GuestTime());
    fields = {FieldOf<&EgressDecision::outcome>(outcome),
              FieldOf<&EgressDecision::reason>(decision.reason),
              FieldOf<&EgressDecision::host>(host), FieldOf<&EgressDecision::port>(request.port),
              FieldOf<&EgressDecision::address>(decision.address)};
    (void)ledger_.Record(next_own_id_++, Kind::kEgress, fields, GuestTime());
    if (!decision.allowed && denials_++ < kMaxLoggedDenials) {
      Log("egress to ", host, ":", request.port, " denied: ", decision.reason);
    }
  }

  [[nodiscard]] int64_t GuestTime() const { return WallMillis() + clock_offset_ms_; }

  const Shared shared_;
  Wiring wiring_;
  Ledger ledger_;
  std::optional<Capture> capture_;
  HelperProcess helper_;
  std::promise<Status> set_ready_;
  const std::shared_future<Status> ready_ = set_ready_.get_future();
  std::promise<void> set_helper_drained_;  // It is gone, and its last receipts have been read.
  const std::shared_future<void> helper_drained_ = set_helper_drained_.get_future();
  size_t certificates_ = 0;
  std::atomic<uint64_t> next_own_id_ = kFirstOwnId;
  std::atomic<size_t> denials_ = 0;
  std::atomic<int64_t> clock_offset_ms_ = 0;
  std::atomic<bool> touched_ = false;

  std::mutex routes_mutex_;
  std::vector<Route> callbacks_;
  // These do not change once `started_` is set.
  std::string mode_ = "none";
  std::vector<std::string> allow_;
  std::string profile_sha256_;
  std::optional<EgressProxy> proxy_;  // After all that its threads use.
  std::atomic<bool> started_ = false;

  std::pair<Fd, Fd> stop_;
  std::thread thread_;
};

// A thread of EgressProxy holds a peer while it dials, and may so become its last owner. Two links
// that were destroyed on each other's threads would wait for each other for ever.
void Destroy(LiveLink* link) {
  if (EgressProxy::OnOwnThread()) {
    std::thread([link] { delete link; }).detach();
  } else {
    delete link;
  }
}

}  // namespace

Expected<std::shared_ptr<Link>> PrepareLink(Shared shared) {
  const std::shared_ptr<LiveLink> link(new LiveLink(std::move(shared)), Destroy);
  TRY(link->Begin());
  return link;
}

}  // namespace blastcell::network
