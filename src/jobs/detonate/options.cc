#include "jobs/detonate/options.h"

#include <algorithm>

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::detonate::Options>();

namespace blastcell::detonate {

void BranchOptions::Annotate(codec::Notes<BranchOptions>& notes) {
  notes.About("Another way for the run to go on from its fork.");
  notes(&BranchOptions::name).About("1 to 32 letters, digits, dashes and underscores.");
  notes(&BranchOptions::network).About("fake or none.");
  notes(&BranchOptions::net_profile).About("Scripted answers for the fake internet.");
  notes(&BranchOptions::setup).About("A shell command, run as root before the sample goes on.");
}

void Options::Annotate(codec::Notes<Options>& notes) {
  notes.About("The options of a detonation job.");
  notes(&Options::name).About("The sample's file name.");
  notes(&Options::name_base64).About("The same, for a name that need not be UTF-8.");
  notes(&Options::args).About("The sample's arguments, at most 64 KiB.");
  notes(&Options::user).About("The account that runs it: user, or root for a package, by default.");
  notes(&Options::timeout)
      .Range(0.001, kMaxTimeoutSeconds)
      .About("Real seconds until the sample is killed.");
  notes(&Options::template_).About("The guest; by default the built-in one that suits the sample.");
  notes(&Options::passwords).Secret().About("For archives, beside `infected`.");
  notes(&Options::memory).About("Keep the guest's RAM and each process's memory.");
  notes(&Options::skip_sleeps).About("Skip the time in which the guest only sleeps.");
  notes(&Options::reboot).About("Then boot the guest's disk afresh, and watch again.");
  notes(&Options::database).About("Link the decoy PostgreSQL.");
  notes(&Options::keep).Range(0, kMaxKeepSeconds).About("Seconds for which to keep the guest.");
  notes(&Options::seed)
      .About("Gives the guest's identity and every other draw; random by default.");
  notes(&Options::tier)
      .AnyCase()
      .About("A microVM, a whole PC, or the first and then the second if need be.");
  notes(&Options::surroundings)
      .AnyCase()
      .About("A desktop, a CI runner, or the first and then the second if a package looks for it.");
  notes(&Options::deep_share)
      .Range(0, 100)
      .About("The percentage of samples that get a long run on the deep tier.");
  notes(&Options::long_timeout)
      .Range(0.001, kMaxTimeoutSeconds)
      .About("The timeout of those; ten times `timeout` by default.");
  notes(&Options::fork_at)
      .About("Where the branches leave the run: start, dns, vm-check, or after so many seconds.");
  notes(&Options::branches).Size(1, kMaxBranches);
}

std::string FileName(std::string_view path) {
  std::string name(path.substr(path.rfind('/') + 1));
  std::ranges::replace(name, '\0', '_');
  if (name.size() > 255) name.erase(0, name.size() - 255);
  return name.empty() || name == "." || name == ".." ? "sample" : name;
}

}  // namespace blastcell::detonate
