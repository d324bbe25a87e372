#include "server/cluster/tickets.h"

#include "base/hash.h"
#include "base/text.h"

namespace blastcell::cluster {
namespace {

constexpr char kWorkStream[] = "work";
constexpr char kNoticeSubject[] = "bell";

// These three are JetStream's. Their times are in nanoseconds.
struct ConsumerConfig {
  std::string durable_name;
  std::string filter_subject;
  int64_t ack_wait = 0;
  std::string ack_policy = "explicit";
  int64_t max_ack_pending = -1;
};
BOOST_DESCRIBE_STRUCT(ConsumerConfig, (),
                      (durable_name, filter_subject, ack_wait, ack_policy, max_ack_pending))

struct ConsumerRequest {
  std::string stream_name;
  ConsumerConfig config;
};
BOOST_DESCRIBE_STRUCT(ConsumerRequest, (), (stream_name, config))

struct Redelivery {
  int64_t delay = 0;
};
BOOST_DESCRIBE_STRUCT(Redelivery, (), (delay))

}  // namespace

std::vector<std::string> Tickets::Lanes(bool with_kvm) {
  std::vector<std::string> lanes;
  for (const std::string priority : {"high", "normal", "low"}) {
    if (with_kvm) lanes.push_back(priority + "-kvm");
    lanes.push_back(priority);
  }
  lanes.emplace_back(kHelpLane);
  return lanes;
}

std::string Tickets::LaneOf(int64_t priority, bool require_kvm) {
  return Cat(priority > 0 ? "high" : (priority < 0 ? "low" : "normal"), require_kvm ? "-kvm" : "");
}

Status Tickets::Prepare() {
  TRY(nats_.EnsureStream(kWorkStream, {.retention = "workqueue"}));
  const std::string stream = nats_.StreamName(kWorkStream);
  for (const std::string& lane : Lanes(true)) {
    const ConsumerConfig config{.durable_name = lane,
                                .filter_subject = nats_.Subject(Cat(kWorkStream, ".", lane, ".*")),
                                .ack_wait = std::chrono::nanoseconds(settings_.lease).count()};
    const auto made = nats_.Call(Cat("$JS.API.CONSUMER.DURABLE.CREATE.", stream, ".", lane),
                                 codec::Encode(ConsumerRequest{stream, config}));
    // Some releases take a second creation in a work queue for a rival consumer.
    if (!made && !nats_.Call(Cat("$JS.API.CONSUMER.INFO.", stream, ".", lane), "")) {
      return Failure(made.error());
    }
  }
  inbox_ = nats_.Subject("inbox." + NewId("pull"));
  deliveries_ = TRY(nats_.Subscribe(inbox_ + ".*"));
  return {};
}

Status Tickets::Post(const std::string& lane, const std::string& id, const Work& work) {
  TRY(nats_.Call(nats_.Subject(Cat(kWorkStream, ".", lane, ".", id)), codec::Encode(work),
                 {{"Nats-Msg-Id", NewId("ticket")}}));
  Notify({lane, work.template_.value_or("")});
  return {};
}

Expected<bool> Tickets::Has(const std::string& lane, const std::string& id) {
  const std::string subject = nats_.Subject(Cat(kWorkStream, ".", lane, ".", id));
  return TRY(nats_.FetchLast(kWorkStream, subject)).sequence != 0;
}

Expected<Subscription> Tickets::SubscribeToNotices() {
  return nats_.Subscribe(nats_.Subject(kNoticeSubject));
}

std::optional<TicketNotice> Tickets::NextNotice(const Subscription& notices, Millis wait) {
  const std::optional<Message> message = notices.Next(wait);
  if (!message) return {};
  auto notice = codec::Decode<TicketNotice>(message->data, "notice", codec::Unknown::kSkip);
  if (!notice) return {};
  return std::move(*notice);
}

void Tickets::Notify(const TicketNotice& notice) {
  nats_.Publish(nats_.Subject(kNoticeSubject), codec::Encode(notice));
}

std::optional<Tickets::Ticket> Tickets::Pull(const std::string& lane) {
  if (!nats_.connected()) return {};
  const std::string reply = Cat(inbox_, ".", ++pulls_);
  nats_.Publish(Cat("$JS.API.CONSUMER.MSG.NEXT.", nats_.StreamName(kWorkStream), ".", lane),
                R"({"batch":1,"no_wait":true})", reply);
  while (const auto message = deliveries_->Next(1s)) {
    if (message->subject == reply) break;  // "No messages".
    if (message->reply.empty()) continue;  // The same, for an earlier pull.
    // $JS.ACK.STREAM.CONSUMER.DELIVERIES.…
    const std::vector<std::string> parts = Split(message->reply, '.');
    // A damaged ticket names no job, so whoever takes it is done with it at once.
    const auto work = codec::Decode<Work>(message->data, "ticket", codec::Unknown::kSkip);
    return Ticket{work.value_or(Work()), message->reply,
                  parts.size() > 4 ? ParseInteger(parts[4]).value_or(1) : 1};
  }
  return {};
}

void Tickets::PutBack(const Ticket& ticket, Millis delay) {
  nats_.Publish(ticket.receipt,
                Cat("-NAK ", codec::Encode(Redelivery{std::chrono::nanoseconds(delay).count()})));
}

}  // namespace blastcell::cluster
