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
inline constexpr char kRoot[] = "/device";
inline constexpr char kBoardFolder[] = "/board";  // What the unpacker's board.tar is extracted to.
// Once it exists, the agent's commands, files and ports are the device's. It holds its LAN address.
inline constexpr char kHandedOverFile[] = "/run/handed-over";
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

struct Partition {
  std::string name;
  uint32_t size = 0;
  void Fields(auto& field) { field(name, size); }
};

// A filesystem of the image, other than the root.
struct Mountable {
  std::string format;
  int partition = -1;  // If the image tells.
  void Fields(auto& field) { field(format, partition); }
};

// What takes the place of hardware that the firmware looks for.
struct Models {
  std::vector<std::string> devices;  // Their paths.
  std::vector<Pair> proc;            // Paths and contents.
  std::vector<std::string> interfaces;
  std::vector<uint32_t> ioctls;  // On interfaces.
  bool operator==(const Models&) const = default;
  void Fields(auto& field) { field(devices, proc, interfaces, ioctls); }
};

// For `start`, which is called again after the device has rebooted.
struct Plan {
  std::vector<std::string> inits;  // The first is started; the others may follow a script.
  std::string command_line;        // Of the image's kernel.
  std::vector<std::string> executables;
  std::string nvram_library;  // Its bytes, if the device is to have one.
  Pair nvram_front;  // The vendor's library, and the bytes of one that goes in front of it.
  std::vector<Pair> nvram;
  bool unset_nvram_is_null = false;
  std::vector<Pair> files;
  std::vector<Partition> partitions;
  std::vector<Mountable> mountable;
  Models models;
  std::string authority;  // A certificate to trust, if any.
  std::string syscalls;   // As standin/make-abi.sh lists them. Without them, there is no board.
  bool record_syscalls = false;
  std::vector<std::string> program;  // If given, it runs in place of any init.
  std::string binary_format;         // For binfmt_misc, if programs need kEmulatorFile.
  void Fields(auto& field) {
    field(inits, command_line, executables, nvram_library, nvram_front, nvram, unset_nvram_is_null,
          files, partitions, mountable, models, authority, syscalls, record_syscalls, program,
          binary_format);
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
  std::string place;      // "FILE+0xOFFSET", or an address.
  std::string registers;  // As the kernel prints them.
  void Fields(auto& field) { field(process, signal, place, registers); }
};

// Hardware that a process looked for, and that the stand-in lacks.
struct Want {
  enum class Kind { kDevice, kProc, kInterface, kIoctl };
  Kind kind = Kind::kDevice;
  std::string name;  // An ioctl's is its number in hexadecimal.
  std::string process;
  bool supplied = false;  // By the plan's models.
  uint32_t times = 1;
  void Fields(auto& field) { field(kind, name, process, supplied, times); }
};

struct Process {
  std::string name;
  std::string program;             // The path by which it was started, if that can be told.
  std::vector<std::string> files;  // Those that it has mapped to run.
  std::string awaited_by;          // The process that cannot go on until it ends, if any.
  std::string call;                // In which it sleeps.
  void Fields(auto& field) { field(name, program, files, awaited_by, call); }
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
  bool rebooted = false;    // Whether process 1 ended because the device asked for a reboot.
  bool nvram_used = false;  // Whether a program has called our library.
  std::vector<Want> wants;
  std::vector<Process> processes;
  void Fields(auto& field) {
    field(alive, busy_ticks, all_ticks, interfaces, listeners, interventions, crashes,
          unknown_nvram, program_status, program_gone, program_output, rebooted, nvram_used, wants,
          processes);
  }
};

// For `step`.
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
  bool tls = false;
  // For a fuzzer: the aftermath, and the wait for a raw answer, end as soon as the device is idle.
  bool hasty = false;
  void Fields(auto& field) {
    field(kind, address, port, payload, timeout_ms, nvram, file, watch, tls, hasty);
  }
};

// From `words`, which takes a Listener: what the program on that port and the device's pages say.
struct Words {
  std::vector<std::string> words;
  void Fields(auto& field) { field(words); }
};
inline constexpr size_t kMaxWords = 5000;
inline constexpr size_t kMaxWordBytes = 48;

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
  bool tls = false;  // Whether a handshake succeeded.
  void Fields(auto& field) {
    field(kind, status, head, body, file_exists, alive, stopped_listening, crashes, tls);
  }
};

}  // namespace blastcell::device
