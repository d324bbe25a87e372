#include "cli/session.h"

#include "server/client/messages/server.h"

namespace blastcell::cli {

int ExitStatusOf(const Error& error) {
  const bool ours = error.fault != Fault::kBadInput && error.fault != Fault::kNotFound;
  return ours ? kExitLabFailed : kExitBadInput;
}

Expected<client::Client*> Session::Api(client::Need need) {
  if (!client_) client_ = TRY(client::Connect(need, Say));
  return client_.get();
}

void Session::NoteIsolation() {
  if (isolation_known_ || !client_) return;
  const auto platform = client_->Get<api::Platform>("/v1/platform");
  if (!platform) return;
  isolation_known_ = true;
  if (platform->hardware_isolation) return;
  Say("note: no KVM, so guests run under TCG emulation, and the jail is the only security "
      "boundary");
}

}  // namespace blastcell::cli
