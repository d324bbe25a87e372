#include "jobs/options.h"

#include "base/json.h"
#include "base/text.h"
#include "engine/templates/base.h"

namespace blastcell::jobs {

Expected<network::Settings> NetworkSettings(const Json& options) {
  network::Settings settings;
  settings.mode = Text(options, "network", settings.mode);
  settings.allow = Texts(options, "allow");
  settings.profile = Text(options, "net_profile");
  const auto is_set = [&](const char* name) { return !Member(options, name).is_null(); };
  if (is_set("network") && !Member(options, "network").is_string()) {
    return Fail(Fault::kBadInput, "network must be \"fake\" or \"none\"");
  }
  if (is_set("allow") && settings.allow.size() != Member(options, "allow").size()) {
    return Fail(Fault::kBadInput, "allow must be a list of HOST:PORT");
  }
  TRY(network::Validate(settings));
  return settings;
}

Status RequireKvm(sandbox::Lab& lab, const Progress& progress) {
  const sandbox::Platform platform = TRY(templates::ChoosePlatform(lab, progress));
  if (platform.hardware_isolation) return {};
  return Fail(Fault::kConflict, "KVM is required, but guests here run on ", platform.backend,
              platform.reasons.empty() ? "" : ": ", Join(platform.reasons, "; "));
}

}  // namespace blastcell::jobs
