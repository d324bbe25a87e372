#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <bit>

#include "guest/firmware/device/board.h"

namespace blastcell::device {
namespace {

constexpr sockaddr_un kBoardAddress = {AF_UNIX, "/run/board"};
// The ioctls of terminals and files, which are frequent and never the board's.
constexpr uint32_t kOrdinaryIoctls[] = {'T', 't', 'F', 'f'};

const sockaddr* BoardAddress() { return reinterpret_cast<const sockaddr*>(&kBoardAddress); }

std::vector<sock_filter> FilterFor(const Calls& calls) {
  const sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const sock_filter trap = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  std::vector<sock_filter> code = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ, calls.abi, 1, 0), allow,
                                   BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  uint32_t ioctl = 0;
  for (const auto& [wide, call] : calls.by_number) {
    const auto number = static_cast<uint32_t>(wide);
    if (call.name == "ioctl") ioctl = number;
    if (call.name != "open" && call.name != "openat" && call.name != "mount") continue;
    code.insert(code.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1), trap});
  }
  constexpr uint32_t kCommand =
      offsetof(seccomp_data, args[1]) + (std::endian::native == std::endian::big ? 4 : 0);
  code.insert(code.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ, ioctl, 1, 0), allow,
                           BPF_STMT(BPF_LD | BPF_W | BPF_ABS, kCommand),
                           BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0xFF00)});
  for (const uint32_t type : kOrdinaryIoctls) {
    code.insert(code.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ, type << 8, 0, 1), allow});
  }
  code.push_back(trap);
  return code;
}

}  // namespace

Expected<Fd> ListenForPrograms() {
  unlink(kBoardAddress.sun_path);
  Fd server(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (bind(server.get(), BoardAddress(), sizeof kBoardAddress) != 0 ||
      listen(server.get(), 16) != 0) {
    return FailErrno("the board cannot listen");
  }
  return server;
}

Fd ConnectToBoard() {
  Fd line(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (connect(line.get(), BoardAddress(), sizeof kBoardAddress) != 0) line.Reset();
  return line;
}

Status JoinBoard(const Fd& board, const Calls& calls) {
  if (!board) return {};
  std::vector<sock_filter> code = FilterFor(calls);
  const sock_fprog filter = {static_cast<uint16_t>(code.size()), code.data()};
  // A signal must not interrupt an open, which no program expects.
  constexpr int kFlags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
  const Fd listener(
      static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kFlags, &filter)));
  if (!listener) return FailErrno("cannot pass system calls to the board");
  return SendPacket(board.get(), "1", std::array{listener.get()});
}

}  // namespace blastcell::device
