#include "engine/network/internet.h"

#include "base/text.h"
#include "engine/network/link.h"
#include "engine/network/profile.h"

namespace blastcell::network {
namespace {

class LiveInternet final : public Internet {
 public:
  explicit LiveInternet(Shared shared) : shared_(std::move(shared)) {}
  Expected<std::shared_ptr<Link>> Prepare() override { return PrepareLink(shared_); }
  [[nodiscard]] std::string certificate() const override {
    return shared_.authority->certificate();
  }

 private:
  const Shared shared_;
};

}  // namespace

Status Validate(const Settings& settings) {
  if (settings.mode != "fake" && settings.mode != "none") {
    return Fail(Fault::kBadInput, "the network mode must be \"fake\" or \"none\", not \"",
                Printable(settings.mode.substr(0, 100)), "\"");
  }
  TRY(ParseAllowlist(settings.allow));
  if (settings.profile.empty()) return {};
  if (settings.mode == "none") {
    return Fail(Fault::kBadInput, "a network profile needs the network mode \"fake\"");
  }
  TRY(ParseProfile(settings.profile));
  return {};
}

// NOLINTBEGIN(performance-unnecessary-value-param): called once, with a few strings.
Expected<std::unique_ptr<Internet>> Internet::Open(const Path& folder, const Path& scratch,
                                                   Policy policy) {
  Shared shared{.scratch = scratch};
  shared.policy = std::make_shared<EgressPolicy>(TRY(EgressPolicy::Create(policy)));
  shared.authority = TRY(Authority::Open(folder));
  return std::make_unique<LiveInternet>(std::move(shared));
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace blastcell::network
