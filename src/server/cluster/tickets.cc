#include "server/cluster/tickets.h"

#include "base/hash.h"
#include "base/text.h"

namespace blastcell::cluster {
namespace {

constexpr char kStream[] = "work";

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

std::string Tickets::LaneOf(const Json& job) {
  const int64_t priority = Integer(job, "priority");
  return Cat(priority > 0 ? "high" : (priority < 0 ? "low" : "normal"),
             Flag(job, "require_kvm") ? "-kvm" : "");
}

Status Tickets::Prepare() {
  TRY(nats_.EnsureStream(kStream, {{"retention", "workqueue"}}));
  const std::string stream = nats_.StreamName(kStream);
  for (const std::string& lane : Lanes(true)) {
    const Json config{{"durable_name", lane},
                      {"filter_subject", nats_.Subject(Cat(kStream, ".", lane, ".*"))},
                      {"ack_policy", "explicit"},
                      {"ack_wait", std::chrono::nanoseconds(settings_.lease).count()},
                      {"max_ack_pending", -1}};
    const auto made = nats_.Call(Cat("$JS.API.CONSUMER.DURABLE.CREATE.", stream, ".", lane),
                                 Dump({{"stream_name", stream}, {"config", config}}));
    // Some releases take a second creation in a work queue for a rival consumer.
    if (!made && !nats_.Call(Cat("$JS.API.CONSUMER.INFO.", stream, ".", lane), "")) {
      return Failure(made.error());
    }
  }
  inbox_ = nats_.Subject("inbox." + NewId("pull"));
  deliveries_ = TRY(nats_.Subscribe(inbox_ + ".*"));
  return {};
}

Status Tickets::Post(const std::string& lane, const std::string& id, const Json& body) {
  TRY(nats_.Call(nats_.Subject(Cat(kStream, ".", lane, ".", id)), Dump(body),
                 {{"Nats-Msg-Id", NewId("ticket")}}));
  Ring(lane, Text(body, "template"));
  return {};
}

Expected<bool> Tickets::Has(const std::string& lane, const std::string& id) {
  const Json which{{"last_by_subj", nats_.Subject(Cat(kStream, ".", lane, ".", id))}};
  return TRY(nats_.Fetch(kStream, which)).sequence != 0;
}

Expected<Subscription> Tickets::Bell() { return nats_.Subscribe(nats_.Subject("bell")); }

void Tickets::Ring(const std::string& lane, const std::string& template_name) {
  nats_.Publish(nats_.Subject("bell"), Dump({{"lane", lane}, {"template", template_name}}));
}

std::optional<Tickets::Ticket> Tickets::Pull(const std::string& lane) {
  if (!nats_.connected()) return {};
  const std::string reply = Cat(inbox_, ".", ++pulls_);
  nats_.Publish(Cat("$JS.API.CONSUMER.MSG.NEXT.", nats_.StreamName(kStream), ".", lane),
                R"({"batch":1,"no_wait":true})", reply);
  while (const auto message = deliveries_->Next(1s)) {
    if (message->subject == reply) break;  // "No messages".
    if (message->reply.empty()) continue;  // The same, for an earlier pull.
    // $JS.ACK.STREAM.CONSUMER.DELIVERIES.…
    const std::vector<std::string> parts = Split(message->reply, '.');
    return Ticket{ParseJson(message->data).value_or(Json()), message->reply,
                  parts.size() > 4 ? ParseInteger(parts[4]).value_or(1) : 1};
  }
  return {};
}

void Tickets::PutBack(const Ticket& ticket, Millis delay) {
  nats_.Publish(ticket.receipt,
                Cat("-NAK ", Dump({{"delay", std::chrono::nanoseconds(delay).count()}})));
}

}  // namespace blastcell::cluster
