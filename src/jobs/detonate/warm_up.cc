#include "jobs/detonate/warm_up.h"

#include "behaviour/watch.h"
#include "engine/sandbox/guest.h"
#include "engine/templates/built_in.h"
#include "jobs/detonate/launch.h"

namespace blastcell::detonate {

Status WarmUpDetonation(sandbox::Sandbox& guest) {
  constexpr char kPath[] = "/home/user/Downloads/warm-up.sh";
  constexpr std::string_view kScript = "#!/bin/sh\necho >/tmp/a; cat /tmp/a | bash; rm /tmp/a\n";
  TRY(ReadDecoys(guest));
  TRY(sandbox::PutFile(guest, {kPath, 0755, templates::kGuestUser}, SourceFrom(kScript)));
  const behaviour::WatchSettings settings = {
      .command = {.argv = {kPath}, .user = templates::kGuestUser, .wait_for_descendants = true},
      .timeout = 1min,
      .mac = "00:1b:21:00:00:01",
      .volume = "00000000-0000-4000-9000-000000000001",
      .user_is_present = true,
      .skip_sleeps = true,
      .request = [] { return model::Request::kNone; }};
  behaviour::Activity activity;
  TRY(behaviour::Watch(guest, settings, activity));
  return sandbox::FlushDisk(guest);
}

}  // namespace blastcell::detonate
