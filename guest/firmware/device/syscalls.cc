#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "base/text.h"
#include "guest/firmware/device/calls.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

using Stop = __ptrace_syscall_info;

std::string Quoted(const char* text) { return Cat("\"", Printable(text), "\""); }

std::string SocketAddress(const char* bytes) {
  union {
    sockaddr_in four;
    sockaddr_in6 six;
    sockaddr_un local;
  } address{};
  std::memcpy(&address, bytes, sizeof address - 1);
  char text[INET6_ADDRSTRLEN] = "";
  switch (address.four.sin_family) {
    case AF_INET:
      return Cat(inet_ntoa(address.four.sin_addr), ":", ntohs(address.four.sin_port));
    case AF_INET6:
      inet_ntop(AF_INET6, &address.six.sin6_addr, text, sizeof text);
      return Cat("[", text, "]:", ntohs(address.six.sin6_port));
    case AF_UNIX:
      return Quoted(address.local.sun_path);
    default:
      return Cat("family ", address.four.sin_family);
  }
}

std::string Argument(pid_t pid, char kind, unsigned long value) {
  if (kind == 'd') return Cat(static_cast<int>(value));
  char bytes[256] = "";
  if (kind == 'x' || ReadMemory(pid, value, sizeof bytes - 1).copy(bytes, sizeof bytes) == 0) {
    std::snprintf(bytes, sizeof bytes, "%#lx", value);
    return bytes;
  }
  return kind == 'a' ? SocketAddress(bytes) : Quoted(bytes);
}

std::string Describe(pid_t pid, const Stop& stop, const Call& call) {
  std::vector<std::string> arguments;
  for (const char kind : call.arguments) {
    arguments.push_back(Argument(pid, kind, stop.entry.args[arguments.size()]));
  }
  return Cat(pid, " ", NameOfProcess(pid), " ", call.name, "(", Join(arguments, ", "), ") = ");
}

std::string Result(const Stop& stop) {
  const char* error =
      stop.exit.is_error != 0 ? strerrorname_np(static_cast<int>(-stop.exit.rval)) : nullptr;
  return error != nullptr ? error : Cat(stop.exit.rval);
}

}  // namespace

Status RecordSyscalls(pid_t pid, const Fd& ready) {
  const Calls calls = Calls::Load();
  const Fd log = TRY(OpenFile(kSyscallLog, O_WRONLY | O_CREAT | O_APPEND));
  if (ptrace(PTRACE_SEIZE, pid, nullptr,
             PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                 PTRACE_O_TRACECLONE) != 0 ||
      ptrace(PTRACE_INTERRUPT, pid, nullptr, nullptr) != 0) {
    return FailErrno("cannot follow the device's init");
  }
  TRY(WriteAll(ready.get(), "1"));
  std::map<pid_t, std::string> under_way;
  auto logged = static_cast<size_t>(lseek(log.get(), 0, SEEK_END));
  const auto finish = [&](pid_t caller, const std::string& result) {
    const auto call = under_way.extract(caller);
    if (!call || logged > kMaxSyscallLogBytes) return;
    const std::string line = Cat(call.mapped(), result, "\n");
    logged += line.size();
    (void)WriteAll(log.get(), line);
  };
  for (int status = 0; (pid = waitpid(-1, &status, __WALL)) > 0;) {
    if (!WIFSTOPPED(status)) {
      finish(pid, "?");
      continue;
    }
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    Stop stop{};
    ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof stop, &stop);
    if (stop.op == PTRACE_SYSCALL_INFO_ENTRY && stop.arch == calls.abi) {
      const auto call = calls.by_number.find(static_cast<int64_t>(stop.entry.nr));
      if (call != calls.by_number.end() && call->second.arguments != "-") {
        under_way[pid] = Describe(pid, stop, call->second);
      }
    }
    if (stop.op == PTRACE_SYSCALL_INFO_EXIT) finish(pid, Result(stop));
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ptrace(PTRACE_LISTEN, pid, nullptr, nullptr);  // Job control has stopped it.
    } else {
      const bool is_signal = event == 0 && signal != (SIGTRAP | 0x80);
      ptrace(PTRACE_SYSCALL, pid, nullptr, is_signal ? signal : 0);
    }
  }
  return {};
}

}  // namespace blastcell::device
