#define HAVE_STDBOOL_H  // Or ldns defines a bool of its own.
#include <ldns/ldns.h>

#include <algorithm>

#include "base/text.h"
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"
#include "engine/network/openssl.h"
#include "protocol/marks.h"

namespace blastcell::network::helper {
namespace {

using Message = Owned<ldns_pkt, ldns_pkt_free>;

struct Lookup {
  ldns_pkt_rcode code = LDNS_RCODE_NOERROR;
  bool scripted = false;
  std::string type;
  std::vector<std::string> answers;  // As in a zone file.
};

std::string Adopt(char* text) {
  const std::unique_ptr<char, Freer<free>> owner(text);
  return text != nullptr ? text : "";
}

std::string QuoteTxt(std::string_view text) {
  std::string quoted = "\"";
  for (size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && at % 255 == 0) quoted += "\" \"";
    const unsigned char c = text[at];
    const bool plain =
        c >= ' ' && c <= '~' && std::string_view("\"\\;()").find(c) == std::string_view::npos;
    quoted += plain ? Cat(text[at]) : Cat('\\', c / 100, c / 10 % 10, c % 10);
  }
  return quoted + '"';
}

std::string ReverseName(World& world, const std::string& name) {
  const std::vector<std::string> labels = Split(name, '.');
  std::string text;
  if (labels.size() == 6) text = Join({labels.rbegin() + 2, labels.rend()}, ".");
  for (int n = 31; labels.size() == 34 && n >= 0; --n)
    text += Cat(labels[n], n % 4 == 0 && n > 0 ? ":" : "");
  const auto address = Address::Parse(text);
  const std::string known = address ? world.NameOf(*address) : "";
  return known.empty() ? Cat("host-", address ? address->Tail() : 0, ".isp.example.") : known + ".";
}

std::vector<std::string> Addresses(World& world, const std::string& name, bool v6,
                                   const DnsRule* rule) {
  if (rule == nullptr || rule->addresses.empty()) return {world.AddressOf(name, v6).ToString()};
  std::vector<std::string> texts;
  for (const std::string& text : rule->addresses) {
    const Address address = Address::Parse(text).value();
    if (address.v6 != v6) continue;
    world.Remember(name, address);
    texts.push_back(address.ToString());
  }
  return texts;
}

Lookup LookUp(World& world, const std::string& name, const std::string& type) {
  if (!world.fake() && !world.HasRouteTo(name)) return {LDNS_RCODE_REFUSED};
  const auto& rules = world.script().dns;
  const auto found =
      std::ranges::find_if(rules, [&](const DnsRule& r) { return Matches(r.name, name); });
  const DnsRule* rule = found == rules.end() || world.HasRouteTo(name) ? nullptr : &*found;
  Lookup result{.scripted = rule != nullptr, .type = type == "ANY" ? "A" : type};
  const std::string zone = name == "." ? "." : Cat(".", name, ".");
  if (rule != nullptr && rule->nxdomain) {
    result.code = LDNS_RCODE_NXDOMAIN;
  } else if (result.type == "A" || type == "AAAA") {
    result.answers = Addresses(world, name, type == "AAAA", rule);
  } else if (type == "TXT") {
    if (rule != nullptr)
      std::ranges::transform(rule->txt, std::back_inserter(result.answers), QuoteTxt);
    const std::string command = protocol::MarkedCommand(protocol::kCommandMark);
    if (result.answers.empty())
      result.answers = {QuoteTxt(world.marks ? command : "v=spf1 mx -all")};
  } else if (type == "MX") {
    result.answers = {"10 mail" + zone};
  } else if (type == "NS") {
    result.answers = {"ns1" + zone, "ns2" + zone};
  } else if (type == "CNAME") {
    result.answers = {"edge" + zone};
  } else if (type == "SOA") {
    result.answers = {Cat("ns1", zone, " hostmaster", zone, " 1 7200 3600 1209600 300")};
  } else if (type == "SRV") {
    result.answers = {
        "0 0 443 " +
        Cat("srv.",
            name.substr(name.starts_with('_') ? name.find('.', name.rfind("._") + 1) + 1 : 0),
            ".")};
  } else if (type == "PTR") {
    result.answers = {ReverseName(world, name)};
  }
  return result;
}

void AnswerQuestion(const Flow& flow, const ldns_rr* question, ldns_pkt* response) {
  std::string name = Adopt(ldns_rdf2str(ldns_rr_owner(question)));
  if (name.size() > 1) name.pop_back();
  const std::string type = Adopt(ldns_rr_type2str(ldns_rr_get_type(question)));
  const Lookup lookup = LookUp(flow.world, Lower(name), type);
  ldns_pkt_set_rcode(response, lookup.code);
  const model::LookupResult result =
      lookup.code == LDNS_RCODE_REFUSED    ? model::LookupResult::kRefused
      : lookup.code == LDNS_RCODE_NXDOMAIN ? model::LookupResult::kNxdomain
                                           : model::LookupResult::kAnswered;
  std::vector<Field> fields = {
      FieldOf<&model::Lookup::name>(name), FieldOf<&model::Lookup::type>(type),
      FieldOf<&model::Lookup::resolver>(flow.target.address.ToString()),
      FieldOf<&model::Lookup::result>(result), FieldOf<&model::Lookup::scripted>(lookup.scripted)};
  for (const std::string& answer : lookup.answers) {
    ldns_rr* record = nullptr;
    const std::string line = Cat(". 300 IN ", lookup.type, " ", answer);
    if (ldns_rr_new_frm_str(&record, line.c_str(), 0, nullptr, nullptr) != LDNS_STATUS_OK) continue;
    ldns_rdf_deep_free(ldns_rr_owner(record));
    ldns_rr_set_owner(record, ldns_rdf_clone(ldns_rr_owner(question)));
    ldns_pkt_push_rr(response, LDNS_SECTION_ANSWER, record);
    fields.push_back(FieldOf<&model::Lookup::answers>(answer));
  }
  flow.Note(Kind::kDns, std::move(fields));
}

Reply Encode(const ldns_pkt* message) {
  uint8_t* bytes = nullptr;
  size_t size = 0;
  if (ldns_pkt2wire(&bytes, message, &size) != LDNS_STATUS_OK) return std::nullopt;
  const std::unique_ptr<uint8_t, Freer<free>> owner(bytes);
  return std::string(reinterpret_cast<const char*>(bytes), size);
}

Reply Answer(const Flow& flow, std::string_view bytes, bool over_udp) {
  ldns_pkt* parsed = nullptr;
  if (!LooksLikeDns(bytes) || ldns_wire2pkt(&parsed, reinterpret_cast<const uint8_t*>(bytes.data()),
                                            bytes.size()) != LDNS_STATUS_OK) {
    return std::nullopt;
  }
  const Message query(parsed);
  const ldns_rr* question = ldns_rr_list_rr(ldns_pkt_question(parsed), 0);
  if (question == nullptr) return std::nullopt;
  const Message response(ldns_pkt_new());
  ldns_pkt_set_id(response.get(), ldns_pkt_id(parsed));
  ldns_pkt_set_qr(response.get(), true);
  ldns_pkt_set_rd(response.get(), ldns_pkt_rd(parsed));
  ldns_pkt_set_ra(response.get(), true);
  ldns_pkt_push_rr(response.get(), LDNS_SECTION_QUESTION, ldns_rr_clone(question));
  if (ldns_pkt_edns(parsed)) ldns_pkt_set_edns_udp_size(response.get(), 1232);
  const Message truncated(ldns_pkt_clone(response.get()));
  AnswerQuestion(flow, question, response.get());
  Reply reply = Encode(response.get());
  if (!reply || !over_udp || reply->size() <= std::max<size_t>(512, ldns_pkt_edns_udp_size(parsed)))
    return reply;
  ldns_pkt_set_tc(truncated.get(), true);
  return Encode(truncated.get());
}

}  // namespace

// A standard query with one question, no answers, and at most the extra records of EDNS and TSIG.
bool LooksLikeDns(std::string_view first) {
  Cursor cursor(first);
  cursor.Take(2);
  return first.size() >= 17 && (cursor.Number(2) & 0xf80f) == 0 && cursor.Number(2) == 1 &&
         cursor.Number(4) == 0 && cursor.Number(2) <= 2;
}

bool LooksLikeDnsOverTcp(std::string_view first) {
  return first.size() > 2 && LooksLikeDns(first.substr(2));
}

Reply AnswerDns(Exchange& exchange, std::string_view payload) {
  Reply reply = Answer(exchange, payload, true);
  if (reply) return reply;
  if (!exchange.receipt) exchange.Record(model::Transport::kUdp, {}, "unknown");
  exchange.receipt.Append(kDataBody, payload);
  return std::nullopt;
}

void ServeDns(Conversation& conversation) {
  Stream& stream = conversation.stream;
  for (;;) {
    const size_t size = Cursor(stream.Peek(2)).Number(2);
    const std::string_view framed = stream.Peek(2 + size);
    const Reply reply =
        framed.size() < 2 + size ? Reply() : Answer(conversation, framed.substr(2, size), false);
    if (!reply) return;
    stream.Take(2 + size);
    stream.Write(BigEndian(reply->size(), 2) + *reply);
  }
}

}  // namespace blastcell::network::helper
