// A seccomp filter stops a process only at the listed calls, so all others cost next to nothing.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "base/text.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

using Stop = __ptrace_syscall_info;

// Each row is a number, a name and the kinds of its arguments. Row 0 has only the ABI's number.
std::vector<std::vector<std::string>> Rows(const std::string& list) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : Split(Trim(list), '\n')) rows.push_back(Split(line, ' '));
  return rows;
}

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

std::string Argument(const Fd& memory, char kind, unsigned long value) {
  char bytes[256] = "";
  if (kind == 'd') return Cat(static_cast<int>(value));
  if (kind == 'x' || pread(memory.get(), bytes, sizeof bytes - 1, value) <= 0) {
    std::snprintf(bytes, sizeof bytes, "%#lx", value);
    return bytes;
  }
  return kind == 'a' ? SocketAddress(bytes) : Quoted(bytes);
}

std::string Call(pid_t pid, const Stop& stop, const std::vector<std::string>& row) {
  const Path process = Cat("/proc/", pid);
  const Fd memory(open((process / "mem").c_str(), O_RDONLY | O_CLOEXEC));
  std::vector<std::string> arguments;
  for (const char kind : row[2]) {
    arguments.push_back(Argument(memory, kind, stop.seccomp.args[arguments.size()]));
  }
  return Cat(pid, " ", Printable(Trim(ReadFile(process / "comm").value_or(""))), " ", row[1], "(",
             Join(arguments, ", "), ") = ");
}

std::string Result(const Stop& stop) {
  const char* error =
      stop.exit.is_error != 0 ? strerrorname_np(static_cast<int>(-stop.exit.rval)) : nullptr;
  return error != nullptr ? error : Cat(stop.exit.rval);
}

}  // namespace

Status RecordSyscalls(pid_t pid, const std::string& list, const Fd& ready) {
  const auto rows = Rows(list);
  const Fd log = TRY(OpenFile(kSyscallLog, O_WRONLY | O_CREAT));
  if (ptrace(PTRACE_SEIZE, pid, nullptr,
             PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
                 PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE) != 0) {
    return FailErrno("cannot follow the device's init");
  }
  TRY(WriteAll(ready.get(), "1"));
  std::map<pid_t, std::string> under_way;
  size_t logged = 0;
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
    if (stop.op == PTRACE_SYSCALL_INFO_SECCOMP && stop.seccomp.ret_data - 1 < rows.size() - 1) {
      under_way[pid] = Call(pid, stop, rows[stop.seccomp.ret_data]);
    }
    if (stop.op == PTRACE_SYSCALL_INFO_EXIT) finish(pid, Result(stop));
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ptrace(PTRACE_LISTEN, pid, nullptr, nullptr);  // Job control has stopped it.
    } else {
      const bool is_signal = event == 0 && signal != (SIGTRAP | 0x80);
      ptrace(under_way.contains(pid) ? PTRACE_SYSCALL : PTRACE_CONT, pid, nullptr,
             is_signal ? signal : 0);
    }
  }
  return {};
}

Status OfferSyscalls(const std::string& list) {
  const auto rows = Rows(list);
  const auto number = [&](size_t row) {
    return static_cast<uint32_t>(ParseInteger(rows[row][0]).value_or(0));
  };
  std::vector<sock_filter> code = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ, number(0), 1, 0),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                   BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (uint32_t row = 1; row < rows.size(); ++row) {
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, number(row), 0, 1));
    code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | row));
  }
  code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter = {static_cast<uint16_t>(code.size()), code.data()};
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    return FailErrno("cannot filter system calls");
  }
  return {};
}

}  // namespace blastcell::device
