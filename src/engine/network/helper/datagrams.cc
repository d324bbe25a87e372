#include "engine/network/helper/datagrams.h"

#include "engine/network/helper/services/services.h"
#include "engine/network/internet.h"

namespace blastcell::network::helper {
namespace {

constexpr size_t kMaxExchanges = 4096;  // Then all are forgotten, and listed anew if they go on.

struct DatagramService {
  const char* name;
  Reply (*answer)(Exchange&, std::string_view);
  uint16_t port;
  bool (*recognize)(std::string_view);
};

Reply RecordDatagram(Exchange& exchange, std::string_view payload) {
  exchange.receipt.Append(kDataBody, payload);
  return std::nullopt;
}

constexpr DatagramService kUnknownDatagrams = {"unknown", RecordDatagram, 0, nullptr};
constexpr DatagramService kDatagramServices[] = {{"dhcp", AnswerDhcp, 67, LooksLikeDhcp},
                                                 {"dns", AnswerDns, 0, LooksLikeDns},
                                                 {"tftp", AnswerTftp, 0, LooksLikeTftp},
                                                 {"ntp", AnswerNtp, 123, LooksLikeNtp},
                                                 {"syslog", AnswerSyslog, 0, LooksLikeSyslog}};

const DatagramService& Choose(const Exchange& exchange, std::string_view payload) {
  for (const DatagramService& service : kDatagramServices) {
    const bool on_port = service.port == 0 || service.port == exchange.target.port;
    const bool under_way = service.answer == AnswerTftp && exchange.tftp.receipt;
    if (under_way || (on_port && service.recognize(payload))) return service;
  }
  return kUnknownDatagrams;
}

}  // namespace

Datagrams::Outcome Datagrams::Handle(const Endpoint& guest, const Endpoint& target,
                                     std::string_view payload) {
  if (exchanges_.size() == kMaxExchanges) exchanges_.clear();
  Exchange& exchange = exchanges_.try_emplace({guest, target}, world_, guest, target).first->second;
  Outcome outcome{.from = target, .to = guest};
  const DatagramService* service = &Choose(exchange, payload);
  const bool is_dhcp = service->answer == AnswerDhcp;
  const bool is_dns = service->answer == AnswerDns;
  // The guest can always get an address, and is told at once that a name will not resolve.
  const bool own_resolver = is_dns && IsGateway(target.address);
  const bool basic = is_dhcp || own_resolver || (is_dns && !world_.fake());
  const Plan plan = basic ? Plan() : world_.Decide("udp", target);
  outcome.refused = plan.action == Plan::Action::kRefuse;
  if (outcome.refused || plan.rule != nullptr) service = &kUnknownDatagrams;
  if (!exchange.receipt && !own_resolver)
    exchange.Record(model::Transport::kUdp, plan, service->name);

  outcome.reply = service->answer(exchange, payload);
  if (plan.rule != nullptr) {
    outcome.reply = plan.rule->body;
    exchange.receipt.Append(kReplyBody, plan.rule->body);
  }
  const Address everyone = *Address::Parse("255.255.255.255");
  if (is_dhcp || target.address == everyone)
    outcome.from.address = *Address::Parse(kGatewayAddress);
  if (is_dhcp) outcome.to.address = everyone;
  return outcome;
}

}  // namespace blastcell::network::helper
