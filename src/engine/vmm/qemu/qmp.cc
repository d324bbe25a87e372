#include "engine/vmm/qemu/qmp.h"

#include "base/json.h"
#include "base/text.h"

namespace blastcell::vmm {
namespace {

constexpr Millis kQmpPatience = 60s;
constexpr size_t kMaxLine = 256 << 10;

}  // namespace

Status Qmp::Send(std::string_view command, std::string_view arguments, int fd) {
  ++outstanding_;
  return SendPacket(socket_.get(),
                    Cat(R"({"execute":")", command, R"(","arguments":)", arguments, "}"),
                    {&fd, fd < 0 ? 0U : 1U}, After(kQmpPatience));
}

Expected<std::string> Qmp::Wait() {
  const Deadline deadline = After(kQmpPatience);
  Expected<std::string> result;
  while (outstanding_ > 0) {
    if (Now() > deadline || inbox_.size() > kMaxLine)
      return Fail(Fault::kLab, "QEMU does not answer");
    const size_t end = inbox_.find('\n');
    if (end == std::string::npos) {
      char chunk[4096];
      const auto count = ReadSome(socket_.get(), chunk, deadline);
      if (!count && count.error().fault == Fault::kTimeout) continue;
      if (count.value_or(0) == 0) return Fail(Fault::kGuestLost, "QEMU has ended");
      inbox_.append(chunk, *count);
      continue;
    }
    const Json message = ParseJson(inbox_.substr(0, end)).value_or(Json());
    inbox_.erase(0, end + 1);
    if (const Json& error = Member(message, "error"); !error.is_null()) {
      --outstanding_;
      result = Fail(Fault::kLab, "QEMU refused: ", Printable(Text(error, "desc").substr(0, 500)));
    } else if (const Json& value = Member(message, "return"); !value.is_null()) {
      --outstanding_;
      if (result) result = Text(value, "status");
    }
  }
  return result;
}

Expected<std::string> Qmp::Call(std::string_view command, std::string_view arguments) {
  TRY(Send(command, arguments));
  return Wait();
}

}  // namespace blastcell::vmm
