#include "engine/vmm/exit_reason.h"

#include <csignal>

#include "base/text.h"

namespace blastcell::vmm {
namespace {

std::string EndOf(std::string_view text) {
  return std::string(text.substr(text.size() - std::min<size_t>(text.size(), 600)));
}

}  // namespace

Expected<Fd> ExitReason::Open() {
  auto [from_vmm, to_us] = TRY(Pipe());
  SetNonBlocking(to_us.get());
  printed_ = std::move(from_vmm);
  return std::move(to_us);
}

void ExitReason::Logged(std::string_view lines) {
  const std::lock_guard lock(mutex_);
  logged_ = EndOf(logged_ + EndOf(lines));
}

void ExitReason::DiskFailed(const Error& error, const jail::Jail& jail) {
  const std::lock_guard lock(mutex_);
  if (reason_.empty()) reason_ = "the host could not serve the guest's disk: " + error.message;
  jail.Kill();
}

Status ExitReason::Explain(std::string_view vmm, const jail::Jail& jail, Status status) {
  if (status || status.error().fault == Fault::kNoSpace || !jail.Wait(After(1s))) return status;
  const std::string why = Explain(vmm, jail);
  if (why.empty()) return Fail(Fault::kGuestLost, "the guest has stopped");
  return status.error().fault == Fault::kGuestLost ? Fail(Fault::kLab, why)
                                                   : Within(why, status.error());
}

std::string ExitReason::Explain(std::string_view vmm, const jail::Jail& jail) {
  const int status = jail.Wait(Now()).value_or(0);
  const std::lock_guard lock(mutex_);
  if (!reason_.empty() || status == 0) return reason_;
  std::string text(64 << 10, '\0');
  text.resize(ReadSome(printed_.get(), text, Now()).value_or(0));
  const std::string last = EndOf(Trim(logged_.empty() ? text : logged_));
  reason_ =
      status == 128 + SIGKILL ? Cat(vmm, " was killed") : Cat(vmm, " ended with status ", status);
  if (!last.empty()) reason_ += ": " + Printable(Join(Split(last, '\n'), "; "));
  return reason_;
}

}  // namespace blastcell::vmm
