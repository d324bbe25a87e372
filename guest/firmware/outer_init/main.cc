// Process 1 of a microVM that holds nothing but an emulator. It hands the emulated machine the
// microVM's disk, network, console and agent channel, so that to the host the two are one sandbox.
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>

#include "base/files.h"
#include "base/text.h"
#include "guest/agent/boot.h"
#include "guest/agent/port.h"
#include "guest/firmware/device/links.h"
#include "protocol/emulator.h"

namespace blastcell::guest {
namespace {

Status Prepare() {
  LoadModules();
  for (const auto& [type, target] :
       {std::pair{"devtmpfs", "/dev"}, {"proc", "/proc"}, {"sysfs", "/sys"}}) {
    mkdir(target, 0755);
    if (mount(type, target, type, 0, "") != 0) return FailErrno("cannot mount ", target);
  }
  // This kernel's panic must never be taken for the device's.
  return WriteFile("/sys/class/tty/ttyS0/console", "N");
}

// A TAP device that is bridged to the sandbox's wire, on which we ourselves stay silent.
Expected<Fd> OpenWire() {
  (void)WriteFile("/proc/sys/net/ipv6/conf/all/disable_ipv6", "1");
  TRY(SetMac("02:00:00:00:00:01"));  // The emulated card has the one that this card came with.
  Fd tap = TRY(OpenFile("/dev/net/tun", O_RDWR));
  ifreq request{.ifr_ifrn = {"tap"}};
  request.ifr_flags = IFF_TAP | IFF_NO_PI;
  if (ioctl(tap.get(), TUNSETIFF, &request) != 0) return FailErrno("cannot make a TAP device");
  const device::Links links = TRY(device::Links::Outside());
  TRY(links.AddBridge("wire"));
  (void)WriteFile("/sys/class/net/wire/bridge/multicast_snooping", "0");
  for (const char* port : {"eth0", "tap"}) TRY(links.AddToBridge("wire", port));
  TRY(links.SetUp("wire"));
  return tap;
}

Status StartEmulator(const std::vector<std::pair<int, int>>& descriptors) {
  const std::vector<std::string> argv = Split(TRY(ReadFile(vmm::kNestedCommandFile)), '\n');
  const pid_t child = fork();
  if (child != 0) return child > 0 ? Status() : FailErrno("cannot fork");
  // Each moves out of the way first, as it may hold the number that another is to have.
  constexpr int kAside = 100;
  for (const auto& [from, to] : descriptors) dup3(from, kAside + to, O_CLOEXEC);
  for (const auto& [from, to] : descriptors) dup2(kAside + to, to);
  execv(argv[0].c_str(), CStrings(argv).data());
  std::perror(argv[0].c_str());
  _exit(127);
}

// False at the end of the stream.
bool ReadInto(std::string& bytes, const Fd& from) {
  static char buffer[protocol::kMaxChunk];
  const ssize_t count = read(from.get(), buffer, sizeof buffer);
  if (count > 0) bytes.append(buffer, count);
  return count > 0 || (count < 0 && errno == EAGAIN);
}

// Returns when the emulator has ended, and all that it said has been passed on.
Status Relay(Port& port, const Fd& agent, const Fd& console) {
  SetNonBlocking(agent.get());
  SetNonBlocking(console.get());
  std::string inward;
  for (bool running = true; running;) {
    Interests all;
    port.Declare(all);
    const bool has_room = port.outbox.size() < protocol::kWindow;
    all.Add(agent, static_cast<short>((has_room ? POLLIN : 0) | (inward.empty() ? 0 : POLLOUT)));
    all.Add(console, POLLIN);
    poll(all.fds.data(), all.fds.size(), -1);
    port.Receive([&](uint32_t stream, uint8_t type, std::string_view payload) {
      protocol::AppendFrame(inward, stream, type, payload);
    });
    const ssize_t sent = send(agent.get(), inward.data(), inward.size(), MSG_NOSIGNAL);
    if (sent > 0) inward.erase(0, sent);
    if (has_room) ReadInto(port.outbox, agent);
    port.Transmit();
    std::string text;
    running = ReadInto(text, console);
    TRY(WriteAll(STDOUT_FILENO, text));
  }
  return {};
}

Status Run() {
  // /dev/console ends with the kernel's use of it, but the serial port stays.
  TRY(Prepare());
  const Fd serial = TRY(OpenFile("/dev/ttyS0", O_WRONLY | O_NOCTTY));
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) dup2(serial.get(), standard);
  Port port = TRY(Port::Open());
  const Fd tap = TRY(OpenWire());
  const auto [monitor, their_monitor] = TRY(SocketPair(SOCK_STREAM));
  auto [console, their_console] = TRY(SocketPair(SOCK_STREAM));
  const auto [agent, their_agent] = TRY(SocketPair(SOCK_STREAM));
  TRY(StartEmulator({{their_monitor.get(), vmm::kMonitorFd},
                     {their_console.get(), vmm::kConsoleFd},
                     {their_agent.get(), vmm::kAgentFd},
                     {tap.get(), vmm::kTapFd}}));
  their_console.Reset();
  return Relay(port, agent, console);
}

}  // namespace
}  // namespace blastcell::guest

int main() {
  blastcell::guest::RunAsInit(blastcell::guest::Run);
  tcdrain(STDOUT_FILENO);
  return reboot(RB_AUTOBOOT);
}
