#pragma once
#include <cstdint>
#include <string>
#include <vector>

// What the host and blastcell-device say to each other, in the encoding of base/wire.h. Each
// subcommand reads one message from standard input, and writes one to standard output.
namespace blastcell::device {

inline constexpr char kProgram[] = "/sbin/blastcell-device";
inline constexpr char kNvramFolder[] = "/.nvram";         // In the device: one file a key.
inline constexpr char kMacPrefix[] = "02:bc:5e:71:a3:0";  // ethN's address ends in N.
inline constexpr char kPidFile[] = "/run/device.pid";     // Of the device's init.
inline constexpr char kEmulatorFile[] = "/emulator";
inline constexpr char kSyscallLog[] = "/syscalls.log";
inline constexpr size_t kMaxBodyBytes = 1 << 20;
inline constexpr size_t kMaxOutputBytes = 64 << 10;
inline constexpr size_t kMaxSyscallLogBytes = 16 << 20;  // The line that passes this is the last.

struct Pair {
  std::string name;
  std::string value;
  bool operator==(const Pair&) const = default;
  void Fields(auto& field) { field(name, value); }
};

// For `start`.
struct Plan {
  std::vector<std::string> inits;  // The first is started; the others may follow a script.
  std::string nvram_library;       // Its bytes, if the device is to have one.
  std::vector<Pair> nvram;
  std::vector<Pair> files;
  std::string authority;             // A certificate to trust, if any.
  std::string syscalls;              // Those to record, as standin/make-abi.sh lists them.
  std::vector<std::string> program;  // If given, it runs in place of any init.
  std::string binary_format;         // For binfmt_misc, if programs need kEmulatorFile.
  void Fields(auto& field) {
    field(inits, nvram_library, nvram, files, authority, syscalls, program, binary_format);
  }
};

// Also for `attach`, which plugs us into that network, and `configure`, which sets the address.
struct Interface {
  std::string name;
  uint32_t index = 0;
  std::string address;
  std::string mask;
  bool operator==(const Interface&) const = default;
  void Fields(auto& field) { field(name, index, address, mask); }
};

// The last port is the least likely to be in one of the device's bridges.
inline Interface DefaultLan() { return {"eth3", 0, "192.168.1.1", "255.255.255.0"}; }

struct Listener {
  std::string protocol;  // "tcp" or "udp".
  std::string address;
  uint16_t port = 0;
  std::string process;
  bool operator==(const Listener&) const = default;
  void Fields(auto& field) { field(protocol, address, port, process); }
};

struct Crash {
  std::string process;
  int signal = 0;
  void Fields(auto& field) { field(process, signal); }
};

// From `glance`, which is cheap and fills in no names, and from `survey`.
struct Survey {
  bool alive = false;       // Whether the device's process 1 is.
  uint64_t busy_ticks = 0;  // Of the processor, since boot.
  uint64_t all_ticks = 0;
  std::vector<Interface> interfaces;  // Those that are up, with an IPv4 address.
  std::vector<Listener> listeners;
  std::vector<Pair> interventions;
  std::vector<Crash> crashes;
  std::vector<std::string> unknown_nvram;
  // Of a plan's `program`: its shell status once it has ended, whether all that it started has
  // ended too, and its output, with one byte more than kMaxOutputBytes if it was cut.
  int program_status = -1;
  bool program_gone = false;
  std::string program_output;
  void Fields(auto& field) {
    field(alive, busy_ticks, all_ticks, interfaces, listeners, interventions, crashes,
          unknown_nvram, program_status, program_gone, program_output);
  }
};

// For `step`, and for `forward`, which relays our loopback's `port` to `address`.
struct Step {
  enum class Kind { kConnect, kHttp, kTcp, kUdp, kCommand };
  Kind kind = Kind::kConnect;
  std::string address;
  uint16_t port = 0;
  std::string payload;
  uint32_t timeout_ms = 5000;
  std::vector<Pair> nvram;  // Set beforehand.
  std::string file;         // Looked for afterwards.
  bool watch = false;       // Whether to wait for the aftermath, and look for crashes.
  void Fields(auto& field) { field(kind, address, port, payload, timeout_ms, nvram, file, watch); }
};

struct Answer {
  enum class Kind { kUnreachable, kRefused, kSilent, kClosed, kAnswered };
  Kind kind = Kind::kUnreachable;
  int status = -1;  // HTTP's, or a command's.
  std::string head;
  std::string body;
  bool file_exists = false;
  bool alive = true;
  bool stopped_listening = false;
  std::vector<Crash> crashes;
  void Fields(auto& field) {
    field(kind, status, head, body, file_exists, alive, stopped_listening, crashes);
  }
};

}  // namespace blastcell::device
