#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "base/text.h"
#include "base/wire.h"
#include "guest/firmware/device/board.h"
#include "guest/firmware/device/commands.h"
#include "guest/firmware/device/links.h"

namespace blastcell::device {
namespace {

namespace fs = std::filesystem;
constexpr unsigned kTcpListening = 0x0A;
constexpr unsigned kUdpUnconnected = 0x07;
constexpr size_t kMaxListeners = 200;

std::vector<std::string> Lines(const std::string& text) {
  std::vector<std::string> lines = Split(text, '\n');
  std::erase(lines, "");
  return lines;
}

// By what a descriptor links to, such as "socket:[123]". Parents come before their children.
std::map<std::string, std::string> Owners() {
  std::map<std::string, std::string> owners;
  std::error_code gone;
  for (const auto& process : fs::directory_iterator("/proc", gone)) {
    for (fs::directory_iterator at(process.path() / "fd", gone), end; at != end;
         at.increment(gone)) {
      const std::string target = fs::read_symlink(at->path(), gone);
      if (!target.starts_with("socket:") || owners.contains(target)) continue;
      owners[target] = Trim(ReadFile(process.path() / "comm").value_or(""));
    }
  }
  return owners;
}

// The kernel prints an address as 32-bit words in the processor's byte order.
std::string AddressFrom(std::string_view hex) {
  uint32_t words[4] = {};
  for (size_t word = 0; word < hex.size() / 8; ++word) {
    words[word] = ParseInteger(hex.substr(8 * word, 8), 16).value_or(0);
  }
  char text[INET6_ADDRSTRLEN] = "";
  inet_ntop(hex.size() == 8 ? AF_INET : AF_INET6, words, text, sizeof text);
  return text;
}

void ReadTicks(Survey& survey) {
  const std::vector<std::string> words = Split(Lines(ReadFile("/proc/stat").value_or("-"))[0], ' ');
  for (size_t column = 2; column < words.size(); ++column) {
    const int64_t ticks = ParseInteger(words[column]).value_or(0);
    survey.all_ticks += ticks;
    if (column != 5) survey.busy_ticks += ticks;  // Column 5 is idle time.
  }
}

void LookAtNvram(Survey& survey) {
  const Path folder = Cat(kRoot, kNvramFolder);
  survey.nvram_used = Exists(folder / "used");
  std::error_code none;
  for (const auto& file : fs::directory_iterator(folder, none)) {
    const std::string name = file.path().filename();
    if (name.starts_with('?')) survey.unknown_nvram.push_back(name.substr(1));
  }
  std::ranges::sort(survey.unknown_nvram);
  survey.unknown_nvram.resize(std::min<size_t>(survey.unknown_nvram.size(), 1000));
}

// The supervisor learns why init has ended a moment after we can see that it has.
bool HasRebooted() {
  for (const Deadline limit = After(5s); !Exists(kEndedFile) && Now() < limit;) usleep(50000);
  return ReadFile(kEndedFile).value_or("") == kRebooted;
}

}  // namespace

std::vector<Listener> Listeners(bool with_processes, std::initializer_list<const char*> tables) {
  std::map<std::string, std::string> owners;
  if (with_processes) owners = Owners();
  std::vector<Listener> listeners;
  const Path folder = InitFolder() / "net";
  for (const std::string table : tables) {
    for (const std::string& line : Lines(ReadFile(folder / table).value_or(""))) {
      char address[33];
      char inode[21];
      unsigned port = 0;
      unsigned state = 0;
      // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers.
      const int read =
          std::sscanf(line.c_str(), "%*s %32[0-9A-F]:%x %*s %x %*s %*s %*s %*s %*s %20s", address,
                      &port, &state, inode);
      if (read != 4 || state != (table[0] == 't' ? kTcpListening : kUdpUnconnected)) continue;
      if (listeners.size() == kMaxListeners) return listeners;
      listeners.push_back({table.substr(0, 3), AddressFrom(address), static_cast<uint16_t>(port),
                           owners[Cat("socket:[", inode, "]")]});
    }
  }
  return listeners;
}

Survey Look(bool closely) {
  Survey survey = {.alive = Alive(), .listeners = Listeners(closely)};
  survey.rebooted = !survey.alive && HasRebooted();
  ReadTicks(survey);
  if (const auto inside = Links::Inside()) survey.interfaces = inside->Configured();
  LookAtProgram(survey, closely);
  if (!closely) return survey;
  for (const std::string& line : Lines(ReadFile(kNotesFile).value_or(""))) {
    const size_t tab = line.find('\t');
    survey.interventions.push_back({line.substr(0, tab), line.substr(tab + 1)});
  }
  survey.crashes = CrashLog(false).Read();
  survey.wants = ReadFile(kWantsFile).and_then(wire::Decode<Survey>).value_or(Survey()).wants;
  survey.processes = Processes();
  LookAtNvram(survey);
  return survey;
}

}  // namespace blastcell::device
