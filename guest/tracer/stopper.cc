#include "guest/tracer/stopper.h"

#include <algorithm>
#include <csignal>

#include "base/text.h"

namespace blastcell::guest {

Status Stopper::Arm(std::string_view point) {
  if (point == "vm-check") TRY(hooks_.AttachWalks());
  hooks_.state().stop_at = point == "start"      ? BC_STOP_AT_START
                           : point == "dns"      ? BC_STOP_AT_DNS
                           : point == "vm-check" ? BC_STOP_AT_VM_CHECK
                                                 : BC_STOP_NOWHERE;
  const auto millis = ParseInteger(point);
  due_ = millis ? After(Millis(*millis)) : kNever;
  armed_ = !point.empty();
  return {};
}

void Stopper::Disarm() {
  hooks_.state().stop_at = BC_STOP_NOWHERE;
  due_ = kNever;
  armed_ = false;
}

void Stopper::Release() {
  for (const pid_t pid : std::exchange(stopped_, {})) kill(pid, SIGCONT);
  reached_ = false;
}

void Stopper::OnStopped(pid_t pid) {
  stopped_.push_back(pid);
  reached_ = true;
  if (!armed_) Release();  // Its record was still on the way when the machine forked.
}

bool Stopper::TakeDue() {
  if (Now() < due_) return false;
  due_ = kNever;
  return reached_ = true;
}

Millis Stopper::slack() const {
  if (reached_) return 0ms;
  if (due_ == kNever) return Millis::max();
  return std::max(std::chrono::ceil<Millis>(due_ - Now()), 0ms);
}

}  // namespace blastcell::guest
