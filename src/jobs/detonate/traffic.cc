#include "jobs/detonate/traffic.h"

#include <boost/mp11/algorithm.hpp>

namespace blastcell::detonate {
namespace {

// Gives `merge` each list of entries in `traffic`, with a copy of the same list in `other`.
void MergeLists(model::Traffic& traffic, const model::Traffic& other, const auto& merge) {
  using Members = boost::describe::describe_members<model::Traffic, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>([&](auto member) {
    using List = std::remove_cvref_t<decltype(traffic.*member.pointer)>;
    if constexpr (std::derived_from<typename List::value_type, model::TrafficEntry>) {
      merge(traffic.*member.pointer, other.*member.pointer);
    }
  });
}

}  // namespace

void PrependTraffic(model::Traffic& traffic, const model::Traffic& earlier) {
  MergeLists(traffic, earlier, [](auto& list, auto more) {
    for (model::TrafficEntry& entry : more) entry.before_fork = true;
    list.insert(list.begin(), more.begin(), more.end());
  });
}

void AppendTraffic(model::Traffic& traffic, const model::Traffic& later) {
  MergeLists(traffic, later, [](auto& list, auto more) {
    for (model::TrafficEntry& entry : more) entry.after_reboot = true;
    list.insert(list.end(), more.begin(), more.end());
  });
}

}  // namespace blastcell::detonate
