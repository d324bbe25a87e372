#include "base/text.h"
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

enum Code { kEndOfOption = 240, kOption = 250, kWill, kWont, kDo, kDont, kEscape };

class Terminal {
 public:
  explicit Terminal(Stream& stream) : stream_(stream) {}

  // Without the protocol's commands. Every option is declined.
  std::optional<std::string> Ask(std::string_view prompt) {
    stream_.Write(prompt);
    std::string line;
    for (int byte = 0; line.size() < kMaxLineBytes && (byte = Next()) >= 0;) {
      const bool follows_return = std::exchange(after_return_, byte == '\r');
      if (byte == kEscape && !SkipCommand()) continue;
      if (byte == '\r' || (byte == '\n' && !follows_return)) return line;
      if (byte != '\n' && byte != '\0') line += static_cast<char>(byte);
    }
    if (line.empty()) return std::nullopt;
    return line;
  }

 private:
  int Next() { return stream_.Peek().empty() ? -1 : static_cast<uint8_t>(stream_.Take(1)[0]); }

  bool SkipCommand() {  // True if it was only an escaped 255.
    const int code = Next();
    if (code == kOption) {
      for (int byte = 0; byte >= 0 && byte != kEndOfOption;) byte = Next();
    } else if (code >= kWill && code <= kDont) {
      const int option = Next();
      if (code == kWill || code == kDo)
        stream_.Write(
            BigEndian(kEscape << 16 | (code == kDo ? kWont : kDont) << 8 | (option & 255), 3));
    }
    return code == kEscape;
  }

  Stream& stream_;
  bool after_return_ = false;
};

// Worms tell a real device by how BusyBox answers a word that is no applet.
std::string OutputOf(const std::string& line) {
  std::string output;
  for (const std::string& part : Split(line, ';')) {
    Cursor words(Trim(part));
    const std::string program = words.Until(' ');
    if (program == "echo") output += Cat(words.rest(), "\r\n");
    if (program == "id") output += "uid=0(root) gid=0(root)\r\n";
    if (program == "uname") output += "Linux\r\n";
    const std::string applet = words.Until(' ');
    if (program.ends_with("busybox") && Lower(applet) != applet)
      output += applet + ": applet not found\r\n";
  }
  return output;
}

}  // namespace

void ServeTelnet(Conversation& conversation) {
  Terminal terminal(conversation.stream);
  const auto user = terminal.Ask("\r\nlogin: ");
  if (!user) return;
  const Receipt credential = conversation.Note(
      Kind::kCredential,
      {FieldOf<&model::Login::service>("telnet"), FieldOf<&model::Login::user>(*user)});
  credential.Add({FieldOf<&model::Login::password>(terminal.Ask("Password: ").value_or(""))});
  std::string output = "\r\nBusyBox v1.22.1 built-in shell (ash)\r\n\r\n";
  while (const auto line = terminal.Ask(output + "# ")) {
    if (!line->empty()) conversation.NoteMessage("telnet", "", *line);
    if (*line == "exit") conversation.stream.transport().EndWriting();
    output = OutputOf(*line);
  }
}

}  // namespace blastcell::network::helper
