#pragma once
#include "base/expected.h"
#include "codec/describe.h"

namespace blastcell::network {
struct Settings;
}

namespace blastcell::jobs {

// What jobs and sandboxes are asked for in the same words.
struct NetworkOptions {
  std::string network = "fake";
  std::vector<std::string> allow;
  std::string net_profile;

  // kBadInput names a mistake.
  [[nodiscard]] Expected<blastcell::network::Settings> NetworkSettings() const;

  static void Annotate(codec::Notes<NetworkOptions>& notes) {
    notes.HasDefaults();
    notes(&NetworkOptions::network).OneOf({"fake", "none"});
    notes(&NetworkOptions::allow).About("Real hosts that the guest may reach, as HOST:PORT.");
    notes(&NetworkOptions::net_profile).About("Scripted answers for the fake internet.");
  }
};
BOOST_DESCRIBE_STRUCT(NetworkOptions, (), (network, allow, net_profile))

// The base of the options of every job that runs a guest.
struct GuestOptions : NetworkOptions {
  std::string clock = "now";

  static void Annotate(codec::Notes<GuestOptions>& notes) {
    notes(&GuestOptions::clock).About("The guest's time: now, baked, or a date.");
  }
};
BOOST_DESCRIBE_STRUCT(GuestOptions, (NetworkOptions), (clock))

}  // namespace blastcell::jobs
