#include "jobs/detonate/judge/payloads.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kLongLabel = 12;  // A shorter one is taken for a counter or a part of the domain.

// The end of a name, as far as it has no long label, and at most three labels.
std::string DomainOf(const std::string& name) {
  const std::vector<std::string> labels = Split(Lower(name), '.');
  size_t first = labels.size() - std::min<size_t>(labels.size(), 2);
  const auto is_word = [](const std::string& label) {
    return label.size() < kLongLabel && std::ranges::none_of(label, ::isdigit);
  };
  if (first > 0 && is_word(labels[first - 1])) --first;
  return Join({labels.begin() + first, labels.end()}, ".");
}

class Collector {
 public:
  explicit Collector(const model::Traffic& traffic) : links_(traffic.links) {
    for (const model::Connection& entry : traffic.connections) {
      connections_[KeyOf(entry, entry.id)] = &entry;
    }
  }

  void Add(const model::Connection& entry) {
    AddText(entry, entry.server_name == entry.name ? "" : entry.server_name);
    AddBody(entry, entry.data_sha256);
  }

  void Add(const model::ConnectionEntry& entry, const std::string& text,
           const std::optional<std::string>& body = {}) {
    const auto found = connections_.find(KeyOf(entry, entry.connection));
    if (found == connections_.end()) return;
    AddText(*found->second, text);
    AddBody(*found->second, body);
  }

  // The long labels come a second time, joined, since together they may be one stream.
  void Add(const std::vector<model::Lookup>& lookups) {
    std::set<std::string_view> seen;
    std::map<std::string, std::string> streams;
    for (const model::Lookup& lookup : lookups) {
      if (!seen.insert(lookup.name).second) continue;
      const std::string domain = DomainOf(lookup.name);
      texts_[{domain, "dns"}] += lookup.name + '\n';
      for (const std::string& label : Split(lookup.name, '.')) {
        if (label.size() >= kLongLabel && domain.find(Lower(label)) == std::string::npos) {
          streams[domain] += label;
        }
      }
    }
    for (const auto& [domain, stream] : streams) texts_[{domain, "dns"}] += '\t' + stream;
  }

  std::vector<Payload> Finish() {
    std::vector<Payload> all;
    all.reserve(texts_.size() + bodies_.size());
    for (auto& [to, text] : texts_) all.push_back({to.first, to.second, std::move(text)});
    for (const auto& [host, service, body] : bodies_) all.push_back({host, service, "", body});
    std::erase_if(all, [&](const Payload& sent) { return std::ranges::count(links_, sent.host); });
    return all;
  }

 private:
  using Key = std::tuple<bool, bool, uint64_t>;
  static Key KeyOf(const model::TrafficEntry& entry, uint64_t id) {
    return {entry.before_fork.value_or(false), entry.after_reboot.value_or(false), id};
  }

  static std::string ServiceOf(const model::Connection& entry) {
    if (entry.service == "http") return entry.tls ? "https" : "http";
    const bool named =
        !entry.service.empty() && entry.service != "unknown" && entry.service != "echo";
    return named ? entry.service : entry.tls ? "tls" : codec::WordFor(entry.protocol);
  }

  void AddText(const model::Connection& to, const std::string& text) {
    if (!text.empty()) texts_[{HostOf(to), ServiceOf(to)}] += text + "\t\n";
  }

  void AddBody(const model::Connection& to, const std::optional<std::string>& sha256) {
    if (!sha256 || to.before_fork) return;
    bodies_.emplace(HostOf(to), ServiceOf(to),
                    Cat(to.after_reboot ? "reboot/" : "", "bodies/", *sha256));
  }

  const std::vector<std::string>& links_;
  std::map<Key, const model::Connection*> connections_;
  std::map<std::pair<std::string, std::string>, std::string> texts_;
  std::set<std::tuple<std::string, std::string, std::string>> bodies_;
};

}  // namespace

std::vector<Payload> PayloadsOf(const model::Traffic& traffic) {
  Collector collector(traffic);
  collector.Add(traffic.dns);
  for (const model::Connection& entry : traffic.connections) collector.Add(entry);
  for (const model::HttpExchange& entry : traffic.http) {
    collector.Add(entry, Cat(entry.path, '\t', entry.headers), entry.body_sha256);
  }
  for (const model::Mail& entry : traffic.smtp) {
    collector.Add(entry, Cat(entry.from, '\t', Join(entry.to, "\t")), entry.message_sha256);
  }
  for (const model::IrcSession& entry : traffic.irc) {
    collector.Add(entry, Cat(entry.nick, '\t', Join(entry.lines, "\t")));
  }
  for (const model::Login& entry : traffic.credentials) {
    collector.Add(entry, Cat(entry.user, '\t', entry.password));
  }
  for (const model::Transfer& entry : traffic.transfers) {
    const bool sent = entry.direction == model::Direction::kUpload;
    collector.Add(entry, entry.path, sent ? entry.content_sha256 : std::nullopt);
  }
  for (const model::ServiceMessage& entry : traffic.messages) {
    collector.Add(entry, Cat(entry.topic, '\t', entry.text));
  }
  for (const model::SqlQuery& entry : traffic.queries) collector.Add(entry, entry.text);
  return collector.Finish();
}

}  // namespace blastcell::detonate
