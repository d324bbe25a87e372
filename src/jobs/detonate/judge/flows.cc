#include "jobs/detonate/judge/flows.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "behaviour/hosts.h"
#include "jobs/detonate/judge/chain.h"

namespace blastcell::detonate {
namespace {

using behaviour::SocketEvent;
using model::DataKind;
using model::FlowProof;

using Calls =
    std::map<std::string, std::vector<const SocketEvent*>>;  // By host; "" is any resolver.

constexpr uint64_t kEnoughUnreadableBytes = 64;
constexpr size_t kFactsInASurvey = 2;

class FlowFinder {
 public:
  FlowFinder(const std::vector<Decoy>& decoys, const behaviour::Activity& activity,
             const model::Traffic& traffic)
      : decoys_(decoys), activity_(activity) {
    const behaviour::HostNames names(traffic);
    for (const SocketEvent& event : activity.sockets) {
      const std::string host = event.port == behaviour::kDnsPort ? "" : names.Of(event.address);
      if (event.LeavesGuest() && std::ranges::count(traffic.links, host) == 0) {
        calls_[host].push_back(&event);
      }
    }
  }

  void AddContent(const std::vector<Sent>& all) {
    for (const Sent& sent : all) {
      const std::vector<const SocketEvent*>& calls = calls_[CalleeOf(sent)];
      for (const Sighting& sighting : sent.sightings) {
        Add(decoys_.at(sighting.decoy), sent, FlowProof::kContent,
            calls.empty() ? nullptr : calls[0], sighting.encodings);
      }
    }
  }

  // For the hosts in whose traffic no decoy could be read.
  void AddChains(const std::vector<Sent>& all) {
    std::map<std::string, Sent> hosts;
    for (const Sent& sent : all) {
      // The bytes of a ping are never readable.
      if (sent.service == "icmp" || sent.unreadable_bytes == 0) continue;
      Sent& total = hosts.try_emplace(sent.host, Sent{sent.host, sent.service}).first->second;
      total.unreadable_bytes += sent.unreadable_bytes;
    }
    for (const auto& [host, calls] : calls_) {
      if (!host.empty()) hosts.try_emplace(host, Sent{host, codec::WordFor(calls[0]->protocol)});
    }
    std::erase_if(hosts, [&](const auto& entry) { return receivers_.contains(entry.first); });
    std::set<std::string> followed;
    for (Decoy decoy : decoys_) {
      if (decoy.kind == DataKind::kVariable) decoy = {decoy.kind, "*"};
      if (hosts.empty() || decoy.kind == DataKind::kSurvey || !followed.insert(decoy.name).second) {
        continue;
      }
      const std::map<int, int64_t> holders = FollowChain(decoy, activity_);
      if (holders.empty()) continue;
      Calls theirs = calls_;
      for (auto& [host, calls] : theirs) {
        std::erase_if(calls,
                      [&](const SocketEvent* call) { return !holders.contains(call->process); });
      }
      for (const auto& [host, sent] : hosts) AddChain(decoy, sent, holders, theirs[CalleeOf(sent)]);
    }
  }

  std::vector<model::Flow> Finish() {
    std::erase_if(flows_, [&](const model::Flow& flow) {
      return flow.kind == DataKind::kSurvey &&
             (facts_[flow.to] < kFactsInASurvey || receivers_.contains(flow.to));
    });
    std::ranges::stable_sort(flows_, {}, [](const model::Flow& flow) {
      return std::pair(flow.kind == DataKind::kSurvey, flow.proof);
    });
    flows_.resize(std::min(flows_.size(), kMaxFlows));
    return std::move(flows_);
  }

 private:
  [[nodiscard]] std::string CalleeOf(const Sent& sent) const {
    return calls_.contains(sent.host) && sent.service != "dns" ? sent.host : "";
  }

  void AddChain(const Decoy& decoy, const Sent& sent, const std::map<int, int64_t>& holders,
                const std::vector<const SocketEvent*>& their_calls) {
    const bool hidden = sent.unreadable_bytes >= kEnoughUnreadableBytes;
    if (!hidden && (decoy.kind == DataKind::kVariable || sent.service == "dns")) return;
    for (const SocketEvent* call : their_calls) {
      // A connection that was open before may carry the bytes, but is no sign by itself.
      const int64_t last_ms = call->repeated_ms.empty() ? call->time_ms : call->repeated_ms.back();
      if (!hidden && last_ms < holders.at(call->process)) continue;
      return Add(decoy, sent, hidden ? FlowProof::kChain : FlowProof::kContact, call, {});
    }
  }

  void Add(const Decoy& decoy, const Sent& sent, FlowProof proof, const SocketEvent* call,
           const std::vector<std::string>& encodings) {
    if (decoy.IsMeantFor(sent.host) || !known_.emplace(decoy.name, sent.host).second) return;
    if (decoy.kind == DataKind::kSurvey) {
      facts_[sent.host] += decoy.is_listing ? kFactsInASurvey : 1;
    } else if (proof == FlowProof::kContent) {
      receivers_.insert(sent.host);
    }
    flows_.push_back({decoy.kind, ValidUtf8(decoy.name), sent.host, sent.service, proof, encodings,
                      behaviour::IdOrNull(call == nullptr ? 0 : call->process),
                      call == nullptr ? 0 : call->time_ms});
  }

  const std::vector<Decoy>& decoys_;
  const behaviour::Activity& activity_;
  Calls calls_;
  std::set<std::pair<std::string, std::string>> known_;
  std::set<std::string> receivers_;      // The hosts in whose traffic a decoy was found.
  std::map<std::string, size_t> facts_;  // Of a survey, by host.
  std::vector<model::Flow> flows_;
};

}  // namespace

std::vector<model::Flow> FindFlows(const std::vector<Decoy>& decoys, const std::vector<Sent>& sent,
                                   const behaviour::Activity& activity,
                                   const model::Traffic& traffic) {
  FlowFinder finder(decoys, activity, traffic);
  finder.AddContent(sent);
  finder.AddChains(sent);
  return finder.Finish();
}

}  // namespace blastcell::detonate
