#include "engine/network/helper/world.h"

#include <algorithm>
#include <ctime>

namespace blastcell::network::helper {
namespace {

uint32_t Fnv1a(std::string_view text) {
  uint32_t hash = 2166136261;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619;
  return hash ^ hash >> 17;
}

}  // namespace

World::World(Server& server, const Order& start, Script script)
    : clock_offset_ms(start.clock_offset_ms),
      server_(server),
      script_(std::move(script)),
      fake_(start.fake),
      inspect_allowed_(start.inspect_allowed) {
  for (const PortRule& rule : script_.ports) {
    if (IsHostName(rule.host) && !Address::Parse(rule.host)) IndexOf(rule.host);
  }
  SetRoutes(start.routes);
}

int64_t World::WallMicros() const {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::floor<std::chrono::microseconds>(now).count() + clock_offset_ms * 1000;
}

std::string World::Date(const char* strftime_format) const {
  const time_t now = WallMicros() / 1'000'000;
  tm parts{};
  gmtime_r(&now, &parts);
  char text[64];
  return {text, strftime(text, sizeof text, strftime_format, &parts)};
}

void World::SetRoutes(std::vector<Route> routes) {
  const std::lock_guard lock(mutex_);
  routes_ = std::move(routes);
  // A restored guest may remember these addresses, and never ask.
  for (const Route& route : routes_) {
    if (IsHostName(route.host) && !Address::Parse(route.host)) IndexOf(route.host);
  }
}

bool World::HasRouteTo(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(routes_,
                             [&](const Route& route) { return Matches(route.host, name); });
}

uint32_t World::IndexOf(const std::string& name) {
  for (uint32_t index = Fnv1a(name) % kMadeUpCount;; index = (index + 1) % kMadeUpCount) {
    // Some programs take addresses that end in 0 or 255 for broadcasts.
    if (index % 256 != 0 && index % 256 != 255 && Learn(MadeUpAddress(index, false), name))
      return index;
  }
}

// False if the address belongs to another name.
bool World::Learn(const Address& address, const std::string& name) {
  if (const auto known = names_.find(address); known != names_.end()) return known->second == name;
  if (names_.size() == kMaxNames) {
    server_.TellOnce(Cut::kNames);
    return true;
  }
  names_[address] = name;
  return true;
}

Address World::AddressOf(const std::string& name, bool v6) {
  const std::lock_guard lock(mutex_);
  return MadeUpAddress(IndexOf(name), v6);
}

void World::Remember(const std::string& name, const Address& scripted) {
  const std::lock_guard lock(mutex_);
  Learn(scripted, name);
}

std::string World::NameOf(const Address& address) {
  const std::lock_guard lock(mutex_);
  const auto index = MadeUpIndex(address);
  const auto known = names_.find(index ? MadeUpAddress(*index, false) : address);
  return known == names_.end() ? "" : known->second;
}

Plan World::Decide(std::string_view protocol, const Endpoint& target) {
  const std::lock_guard lock(mutex_);
  const std::string hosts[] = {NameOf(target.address), target.address.ToString()};
  bool listened_for = false;
  for (const Route& route : routes_) {
    for (const std::string& host : hosts) {
      if (!route.Covers(host, target.port)) continue;
      if (route.type == Route::Type::kCallback) {
        listened_for = true;
      } else if (protocol == "tcp") {
        return {route.type == Route::Type::kPeer ? Plan::Action::kPeer : Plan::Action::kAllowed,
                host};
      }
    }
  }
  if (!fake_ && !listened_for) return {Plan::Action::kRefuse, "", "the network mode is none"};
  for (const PortRule& rule : script_.ports) {
    if ((!rule.protocol.empty() && rule.protocol != protocol) ||
        (rule.port != 0 && rule.port != target.port) ||
        !(Matches(rule.host, hosts[0]) || Matches(rule.host, hosts[1]))) {
      continue;
    }
    if (!rule.refuse) return {.rule = &rule};
    if (!listened_for) return {Plan::Action::kRefuse, "", "the profile refuses it"};
  }
  return {};
}

bool World::RefusesAnything() const {
  return !fake_ || std::ranges::any_of(script_.ports, &PortRule::refuse);
}

void Flow::Record(model::Transport protocol, const Plan& plan, const char* service) {
  std::vector<Field> fields = {FieldOf<&model::Connection::protocol>(protocol),
                               FieldOf<&model::Connection::address>(target.address.ToString()),
                               FieldOf<&model::Connection::port>(target.port),
                               FieldOf<&model::Connection::source_port>(guest.port),
                               FieldOf<&model::Connection::name>(name),
                               FieldOf<&model::Connection::address_made_up>(
                                   MadeUpIndex(target.address) || IsGateway(target.address))};
  if (plan.action == Plan::Action::kFake)
    fields.push_back(FieldOf<&model::Connection::outcome>(model::ConnectionOutcome::kFaked));
  if (plan.action == Plan::Action::kRefuse) {
    fields.insert(fields.end(),
                  {FieldOf<&model::Connection::outcome>(model::ConnectionOutcome::kDenied),
                   FieldOf<&model::Connection::reason>(plan.reason)});
  }
  if (service != nullptr) fields.push_back(FieldOf<&model::Connection::service>(service));
  receipt = Receipt(world.server(), Kind::kConnection);
  receipt.Add(std::move(fields));
}

Receipt Flow::Note(Kind kind, std::vector<Field> fields) const {
  fields.insert(fields.end(), {FieldOf<&model::ConnectionEntry::connection>(receipt.id()),
                               FieldOf<&model::ConnectionEntry::source_port>(guest.port)});
  const Receipt entry(world.server(), kind);
  entry.Add(std::move(fields));
  return entry;
}

void Flow::NoteCredential(const char* service, std::string user, std::string password) const {
  Note(Kind::kCredential,
       {FieldOf<&model::Login::service>(service), FieldOf<&model::Login::user>(std::move(user)),
        FieldOf<&model::Login::password>(std::move(password))});
}

void Flow::NoteMessage(const char* service, std::string topic, std::string text) const {
  Note(Kind::kMessage, {FieldOf<&model::ServiceMessage::service>(service),
                        FieldOf<&model::ServiceMessage::topic>(std::move(topic)),
                        FieldOf<&model::ServiceMessage::text>(std::move(text))});
}

}  // namespace blastcell::network::helper
