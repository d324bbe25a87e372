#include "server/cluster/nats.h"

#include <nats/nats.h>

#include <algorithm>
#include <thread>

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cluster/shared_library.h"

namespace blastcell::cluster {
namespace {

// clang-format off
#define FUNCTIONS(F) \
  F(natsOptions_Create) F(natsOptions_Destroy) F(natsOptions_SetServers) F(natsOptions_SetSecure) \
  F(natsOptions_SetUserInfo) F(natsOptions_SetToken) F(natsOptions_SetUserCredentialsFromFiles) \
  F(natsOptions_LoadCATrustedCertificates) F(natsOptions_LoadCertificatesChain) \
  F(natsOptions_SetMaxReconnect) F(natsOptions_SetReconnectWait) F(natsOptions_SetTimeout) \
  F(natsOptions_SetPingInterval) F(natsOptions_SetMaxPingsOut) F(natsOptions_SetSendAsap) \
  F(natsOptions_SetWriteDeadline) F(natsOptions_SetDisconnectedCB) F(natsOptions_SetReconnectedCB) \
  F(natsConnection_Connect) F(natsConnection_Destroy) F(natsConnection_Status) \
  F(natsConnection_PublishMsg) F(natsConnection_RequestMsg) F(natsConnection_SubscribeSync) \
  F(natsConnection_GetMaxPayload) F(natsSubscription_NextMsg) F(natsSubscription_Destroy) \
  F(natsMsg_Create) F(natsMsg_Destroy) F(natsMsg_GetSubject) F(natsMsg_GetReply) \
  F(natsMsg_GetData) F(natsMsg_GetDataLength) F(natsMsgHeader_Set) \
  F(natsStatus_GetText) F(nats_GetLastError)
// clang-format on

struct {
  FUNCTIONS(DECLARE_FUNCTION)
} library;

Status Load() {
  void* handle = TRY(OpenLibrary(NATS_SONAME));
  FUNCTIONS(LOAD_FUNCTION)
  return {};
}

// JetStream's `err_code`s.
constexpr int kNoPeers = 10005, kNoMessage = 10037, kNameInUse = 10058, kNoStream = 10059,
              kWrongSequence = 10071, kUnavailable = 10008, kStreamOffline = 10118;
// From NATS 2.11 on, for a replicated stream: another write to the subject is on its way, or one
// with the same id. That may be our own earlier try, so only asking again tells who won.
constexpr int kSubjectInProcess = 10164, kIdInProcess = 10158;

using Owned = std::unique_ptr<natsMsg, void (*)(natsMsg*)>;

Owned Make(const std::string& subject, std::string_view data, const std::string& reply) {
  natsMsg* made = nullptr;
  library.natsMsg_Create(&made, subject.c_str(), reply.empty() ? nullptr : reply.c_str(),
                         data.data(), static_cast<int>(data.size()));
  return {made, library.natsMsg_Destroy};
}

Message Take(natsMsg* raw) {
  const Owned owned(raw, library.natsMsg_Destroy);
  const char* reply = library.natsMsg_GetReply(raw);
  return {library.natsMsg_GetSubject(raw), reply != nullptr ? reply : "",
          std::string(
              std::string_view(library.natsMsg_GetData(raw), library.natsMsg_GetDataLength(raw)))};
}

Status Check(natsStatus status) {
  if (status == NATS_OK) return {};
  const char* detail = library.nats_GetLastError(nullptr);
  std::string text = detail != nullptr ? detail : library.natsStatus_GetText(status);
  if (const size_t at = text.find("): "); at != std::string::npos) text.erase(0, at + 3);
  return Fail(Fault::kLab, Printable(Trim(text)));
}

Status Secure(natsOptions* options, const Settings::Nats& nats) {
  const auto wants_tls = [](const std::string& url) { return url.starts_with("tls:"); };
  if (std::ranges::any_of(nats.servers, wants_tls) || !nats.authority.empty() ||
      !nats.key.empty()) {
    TRY(Check(library.natsOptions_SetSecure(options, true)));
  }
  if (!nats.authority.empty()) {
    TRY(Check(library.natsOptions_LoadCATrustedCertificates(options, nats.authority.c_str())));
  }
  if (!nats.key.empty()) {
    TRY(Check(library.natsOptions_LoadCertificatesChain(options, nats.certificate.c_str(),
                                                        nats.key.c_str())));
  }
  if (!nats.user.empty()) {
    TRY(Check(library.natsOptions_SetUserInfo(options, nats.user.c_str(), nats.password.c_str())));
  }
  if (!nats.token.empty()) TRY(Check(library.natsOptions_SetToken(options, nats.token.c_str())));
  if (nats.credentials.empty()) return {};
  return Check(
      library.natsOptions_SetUserCredentialsFromFiles(options, nats.credentials.c_str(), nullptr));
}

// RFC 3339 in UTC, with up to nine digits of a second.
int64_t MillisOf(const std::string& time) {
  const std::string rest = time.substr(std::min<size_t>(time.size(), 19));
  return ParseTime(time.substr(0, 19)).value_or(0) +
         static_cast<int64_t>(std::strtod(rest.c_str(), nullptr) * 1000);
}

// The parts of JetStream's API that we use.
struct StreamConfig : StreamLimits {
  std::string name;
  std::vector<std::string> subjects;
  std::string storage = "file";
  int64_t num_replicas = 1;
};
BOOST_DESCRIBE_STRUCT(StreamConfig, (StreamLimits), (name, subjects, storage, num_replicas))

struct MessageQuery {
  std::optional<std::string> last_by_subj;
  std::optional<uint64_t> seq;
  std::optional<std::string> next_by_subj;
};
BOOST_DESCRIBE_STRUCT(MessageQuery, (), (last_by_subj, seq, next_by_subj))

struct JetStreamError {
  int64_t err_code = 0;
  std::string description;

  static void Annotate(codec::Notes<JetStreamError>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(JetStreamError, (), (err_code, description))

struct JetStreamMessage {
  std::string subject;
  uint64_t seq = 0;
  std::string data;  // In Base64.
  std::string time;

  static void Annotate(codec::Notes<JetStreamMessage>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(JetStreamMessage, (), (subject, seq, data, time))

struct JetStreamReply {
  std::optional<JetStreamError> error;
  uint64_t seq = 0;
  bool duplicate = false;
  JetStreamMessage message;

  static void Annotate(codec::Notes<JetStreamReply>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(JetStreamReply, (), (error, seq, duplicate, message))

Expected<JetStreamReply> AskJetStream(Nats& nats, const std::string& subject, std::string_view data,
                                      const Nats::Headers& headers, Deadline limit) {
  for (;;) {
    const Expected<std::string> text = nats.Request(subject, data, 2s, headers);
    if (!text && text.error().fault != Fault::kTimeout) return Failure(text.error());
    JetStreamReply reply;
    if (text) {
      reply = TRY(codec::Decode<JetStreamReply>(*text, "NATS's reply", codec::Unknown::kSkip));
    } else {
      reply.error = {kUnavailable, text.error().message};
    }
    if (!reply.error) return reply;
    const auto& [code, why] = *reply.error;
    if (code == kNoMessage) return Fail(Fault::kNotFound, why);
    if (code == kWrongSequence || code == kNameInUse) return Fail(Fault::kConflict, why);
    if (code == kSubjectInProcess || code == kIdInProcess) {
      if (Now() > limit) return Fail(Fault::kConflict, why);
      std::this_thread::sleep_for(5ms);
      continue;
    }
    if (code != kUnavailable && code != kNoPeers && code != kStreamOffline && code != kNoStream) {
      return Fail(Fault::kLab, "NATS refused: ", why);
    }
    if (Now() > limit) return Fail(Fault::kLab, "NATS JetStream is not available: ", why);
    std::this_thread::sleep_for(100ms);
  }
}

Expected<StreamMessage> FetchMessage(Nats& nats, std::string_view purpose,
                                     const MessageQuery& query, Deadline limit) {
  // Only the stream's leader answers this, unlike the direct reads of libnats's key-value calls.
  const auto reply = AskJetStream(nats, "$JS.API.STREAM.MSG.GET." + nats.StreamName(purpose),
                                  codec::Encode(query), {}, limit);
  if (!reply && reply.error().fault == Fault::kNotFound) return StreamMessage();
  if (!reply) return Failure(reply.error());
  const JetStreamMessage& message = reply->message;
  std::string data = TRY(FromBase64(message.data));
  return StreamMessage{message.subject, std::move(data), message.seq, MillisOf(message.time)};
}

}  // namespace

Subscription::Subscription(natsSubscription* handle)
    : handle_(handle, library.natsSubscription_Destroy) {}

std::optional<Message> Subscription::Next(Millis wait) const {
  natsMsg* raw = nullptr;
  const natsStatus status =
      library.natsSubscription_NextMsg(&raw, handle_.get(), std::max<int64_t>(wait.count(), 1));
  if (status == NATS_OK) return Take(raw);
  if (status != NATS_TIMEOUT) std::this_thread::sleep_for(std::min<Millis>(wait, 50ms));
  return {};
}

Expected<std::unique_ptr<Nats>> Nats::Connect(const Settings& settings) {
  static const Status loaded = Load();
  TRY(loaded);
  natsOptions* options = nullptr;
  TRY(Check(library.natsOptions_Create(&options)));
  const std::shared_ptr<natsOptions> owner(options, library.natsOptions_Destroy);
  std::vector<const char*> urls;
  urls.reserve(settings.nats.servers.size());
  for (const std::string& url : settings.nats.servers) urls.push_back(url.c_str());
  library.natsOptions_SetMaxReconnect(options, -1);
  library.natsOptions_SetReconnectWait(options, 250);
  library.natsOptions_SetTimeout(options, 5000);
  library.natsOptions_SetPingInterval(options, settings.lease.count() / 10);
  library.natsOptions_SetMaxPingsOut(options, 3);
  library.natsOptions_SetWriteDeadline(options, 5000);
  library.natsOptions_SetSendAsap(options, true);
  library.natsOptions_SetDisconnectedCB(
      options,
      [](natsConnection* connection, void*) {
        if (library.natsConnection_Status(connection) != NATS_CONN_STATUS_CLOSED) Log("lost NATS");
      },
      nullptr);
  library.natsOptions_SetReconnectedCB(
      options, [](natsConnection*, void*) { Log("NATS is back"); }, nullptr);

  std::unique_ptr<Nats> nats(new Nats(settings));
  const Status connected =
      Check(library.natsOptions_SetServers(options, urls.data(), static_cast<int>(urls.size())))
          .and_then([&] { return Secure(options, settings.nats); })
          .and_then(
              [&] { return Check(library.natsConnection_Connect(&nats->connection_, options)); });
  if (connected) return nats;
  return Within("cannot connect to NATS at " + Join(settings.nats.servers, ", "),
                connected.error());
}

Nats::~Nats() { library.natsConnection_Destroy(connection_); }

bool Nats::connected() const {
  return library.natsConnection_Status(connection_) == NATS_CONN_STATUS_CONNECTED;
}

std::string Nats::Subject(std::string_view rest) const { return Cat(settings_.name, ".", rest); }

std::string Nats::StreamName(std::string_view purpose) const {
  return Cat(settings_.name, "_", purpose);
}

void Nats::Publish(const std::string& subject, std::string_view data, const std::string& reply) {
  library.natsConnection_PublishMsg(connection_, Make(subject, data, reply).get());
}

Expected<Subscription> Nats::Subscribe(const std::string& subject) {
  natsSubscription* handle = nullptr;
  TRY(Check(library.natsConnection_SubscribeSync(&handle, connection_, subject.c_str())));
  return Subscription(handle);
}

Expected<std::string> Nats::Request(const std::string& subject, std::string_view data, Millis wait,
                                    const Headers& headers) {
  // The library would keep the request, and send it long after we have given up.
  if (!connected()) return Fail(Fault::kTimeout, "there is no connection to NATS");
  const Owned request = Make(subject, data, "");
  for (const auto& [name, value] : headers) {
    library.natsMsgHeader_Set(request.get(), name.c_str(), value.c_str());
  }
  natsMsg* reply = nullptr;
  const natsStatus status =
      library.natsConnection_RequestMsg(&reply, connection_, request.get(), wait.count());
  if (status == NATS_OK) return Take(reply).data;
  if (status != NATS_MAX_PAYLOAD) return Fail(Fault::kTimeout, library.natsStatus_GetText(status));
  return Fail(Fault::kBadInput, "a record of ", FormatSize(data.size()),
              " is larger than NATS's max_payload of ",
              FormatSize(library.natsConnection_GetMaxPayload(connection_)));
}

Expected<Acknowledgement> Nats::Call(const std::string& subject, std::string_view data,
                                     const Headers& headers) {
  const JetStreamReply reply =
      TRY(AskJetStream(*this, subject, data, headers, After(settings_.lease)));
  return Acknowledgement{reply.seq, reply.duplicate};
}

Status Nats::EnsureStream(const std::string& purpose, const StreamLimits& limits) {
  StreamConfig config{limits, StreamName(purpose), {Subject(purpose + ".>")}};
  config.num_replicas = settings_.nats.replicas;
  const auto made = Call("$JS.API.STREAM.CREATE." + StreamName(purpose), codec::Encode(config));
  // One that an operator has changed since stays as it is.
  if (made || made.error().fault == Fault::kConflict) return {};
  return Failure(made.error());
}

Expected<StreamMessage> Nats::FetchLast(std::string_view purpose, const std::string& subject) {
  return FetchMessage(*this, purpose, {.last_by_subj = subject}, After(settings_.lease));
}

Expected<StreamMessage> Nats::FetchNext(std::string_view purpose, const std::string& subject,
                                        uint64_t sequence, std::optional<Deadline> deadline) {
  return FetchMessage(*this, purpose, {.seq = sequence, .next_by_subj = subject},
                      deadline.value_or(After(settings_.lease)));
}

}  // namespace blastcell::cluster
