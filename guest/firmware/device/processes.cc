// What runs in the device, and what waits for what.
#include <fcntl.h>

#include <algorithm>
#include <cstdio>

#include "base/text.h"
#include "guest/firmware/device/calls.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

namespace fs = std::filesystem;
constexpr size_t kMaxProcesses = 200;
constexpr size_t kMaxFiles = 50;

struct Mapping {
  unsigned long long start = 0, end = 0, offset = 0;
  bool runs = false;
  std::string file;  // As the device names it.
};

std::string InDevice(const std::string& path) {
  return path.starts_with(Cat(kRoot, "/")) ? path.substr(sizeof kRoot - 1) : path;
}

std::vector<Mapping> MappingsOf(const Path& process) {
  std::vector<Mapping> mappings;
  for (const std::string& line : Split(ReadFile(process / "maps").value_or(""), '\n')) {
    Mapping one;
    char mode[5] = "";
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers.
    const int read =
        std::sscanf(line.c_str(), "%llx-%llx %4s %llx", &one.start, &one.end, mode, &one.offset);
    if (read != 4) continue;
    one.runs = mode[2] == 'x';
    one.file = InDevice(line.substr(std::min(line.find_first_of("/["), line.size())));
    mappings.push_back(std::move(one));
  }
  return mappings;
}

// The fields of /proc/PID/stat from the third on.
std::string StatField(const Path& process, size_t number) {
  const std::string stat = ReadFile(process / "stat").value_or("");
  const std::vector<std::string> fields = Split(stat.substr(stat.rfind(')') + 1), ' ');
  return number - 2 < fields.size() ? fields[number - 2] : "";
}

std::string ProgramOf(const Path& process) {
  const std::string word = Split(ReadFile(process / "cmdline").value_or(""), '\0')[0];
  if (word.starts_with('/')) return word;
  for (const char* folder : {"/usr/sbin/", "/usr/bin/", "/sbin/", "/bin/"}) {
    if (!word.empty() && OpenInside(folder + word, O_PATH)) return folder + word;
  }
  return "";
}

int64_t NumberInDevice(pid_t pid) {
  const std::string status = ReadFile(Cat("/proc/", pid, "/status")).value_or("");
  const std::string line = status.substr(0, status.find("\nNSpgid"));
  return ParseInteger(line.substr(line.rfind('\t') + 1)).value_or(0);
}

struct Seen {
  Process process;
  pid_t parent = 0;
  int awaits = 0;  // The child that it waits for, as the device numbers it, or -1 for any.
};

Seen LookAt(pid_t pid, const Calls& calls) {
  const Path folder = Cat("/proc/", pid);
  Seen seen = {{NameOfProcess(pid), ProgramOf(folder)},
               static_cast<pid_t>(ParseInteger(StatField(folder, 4)).value_or(0))};
  for (const Mapping& one : MappingsOf(folder)) {
    if (one.runs && one.file.starts_with('/') && seen.process.files.size() < kMaxFiles) {
      seen.process.files.push_back(one.file);
    }
  }
  const std::vector<std::string> words = Split(ReadFile(folder / "syscall").value_or(""), ' ');
  const int64_t number = ParseInteger(words[0]).value_or(-1);
  if (number < 0 || words.size() < 2) return seen;
  std::string& call = seen.process.call = calls.NameOf(number);
  const auto first = static_cast<int>(std::strtoull(words[1].c_str(), nullptr, 16));
  // An init waits for any of its children all the time.
  if (call == "wait4" || call == "waitpid") {
    seen.awaits = first > 0 ? first : (folder == InitFolder() ? 0 : -1);
  }
  for (const char* on_a_file : {"read", "write", "ioctl", "flock", "recv", "connect"}) {
    if (call.starts_with(on_a_file)) call += Cat("(", InDevice(FileOfDescriptor(pid, first)), ")");
  }
  return seen;
}

}  // namespace

std::vector<Process> Processes() {
  const Calls calls = Calls::Load();
  std::error_code gone;
  const Path space = fs::read_symlink(InitFolder() / "ns/pid", gone);
  std::map<pid_t, Seen> all;
  for (const auto& folder : fs::directory_iterator("/proc", gone)) {
    const auto pid =
        static_cast<pid_t>(ParseInteger(folder.path().filename().native()).value_or(0));
    if (pid == 0 || space.empty() || fs::read_symlink(folder.path() / "ns/pid", gone) != space) {
      continue;
    }
    if (all.size() < kMaxProcesses) all[pid] = LookAt(pid, calls);
  }
  std::vector<Process> processes;
  for (auto& [pid, seen] : all) {
    const auto parent = all.find(seen.parent);
    const int awaited = parent == all.end() ? 0 : parent->second.awaits;
    if (seen.awaits == 0 && awaited != 0 && (awaited < 0 || awaited == NumberInDevice(pid))) {
      seen.process.awaited_by = parent->second.process.name;
    }
    processes.push_back(seen.process);
  }
  return processes;
}

std::string PlaceOf(const std::string& pid) {
  const Path process = Path("/proc") / pid;
  const unsigned long long counter = std::strtoull(StatField(process, 30).c_str(), nullptr, 10);
  char text[32];
  for (const Mapping& one : MappingsOf(process)) {
    if (counter < one.start || counter >= one.end || one.file.empty()) continue;
    std::snprintf(text, sizeof text, "+%#llx", counter - one.start + one.offset);
    return one.file + text;
  }
  std::snprintf(text, sizeof text, "0x%llx", counter);
  return text;
}

}  // namespace blastcell::device
