#include "behaviour/activity.h"

#include <array>
#include <system_error>

#include "base/files.h"
#include "base/text.h"

namespace blastcell::behaviour {

bool SocketEvent::LeavesGuest() const {
  using enum model::SocketAction;
  return (action == kConnect || action == kSend) && protocol != model::SocketProtocol::kUnix &&
         !address.starts_with("127.") && address != "::1" && address != "0.0.0.0" &&
         address != "::";
}

codec::Nullable<int> IdOrNull(int process) {
  if (process == 0) return std::nullopt;
  return process;
}

std::string AbsolutePath(const std::string& cwd, const std::string& path) {
  std::string whole = (Path(cwd) / path).lexically_normal();
  if (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
  return whole;
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }
bool IsRefusal(int error) { return error == EPERM || error == EACCES; }
std::string DescribeError(int error) { return Lower(std::generic_category().message(error)); }

std::string Describe(const FileEvent& event) {
  constexpr std::array kDone = {"read",
                                "wrote",
                                "created",
                                "truncated",
                                "deleted",
                                "renamed",
                                "linked",
                                "linked",
                                "created",
                                "changed the mode of",
                                "created the special file"};
  constexpr std::array kTried = {"read",
                                 "write",
                                 "create",
                                 "truncate",
                                 "delete",
                                 "rename",
                                 "link",
                                 "link",
                                 "create",
                                 "change the mode of",
                                 "create the special file"};
  const auto op = static_cast<size_t>(event.op);
  const std::string what = event.other.empty() ? event.path : Cat(event.other, " to ", event.path);
  if (event.error == 0) return Cat(kDone.at(op), ' ', what);
  return Cat("tried to ", kTried.at(op), ' ', what, " (", DescribeError(event.error), ')');
}

std::string Describe(const CallEvent& event) {
  if (event.name == "tamper") return event.text;
  if (event.name == "change_cgroup") return "moved a process to the cgroup " + event.text;
  if (event.name == "set_name") return "named itself " + event.text;
  if (event.name == "signal") return Cat("sent signal ", event.argument, " to ", event.text);
  if (event.name == "packet_socket") return "asked for a packet socket";
  if (event.name == "raw_socket") return Cat("asked for a raw socket of protocol ", event.argument);
  return Cat("called ", event.name, event.text.empty() ? "" : " on ", event.text,
             event.attribute.empty() ? "" : " to set ", event.attribute,
             event.error == 0 ? "" : Cat(" (", DescribeError(event.error), ')'));
}

}  // namespace blastcell::behaviour
