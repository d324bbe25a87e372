#include "base/text.h"
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

constexpr size_t kMaxNameBytes = 200;
constexpr size_t kMaxChannelsAtOnce = 50;

std::string FirstWord(std::string_view argument) {
  if (argument.starts_with(':')) argument.remove_prefix(1);
  return Cursor(argument.substr(0, kMaxNameBytes)).Until(' ');
}

class IrcSession {
 public:
  explicit IrcSession(Conversation& conversation)
      : conversation_(conversation),
        receipt_(conversation.Note(Kind::kIrc, {})),
        server_(conversation.Host()) {}

  bool Handle(const std::string& line) {
    const auto [verb, argument] = Command(line);
    if (verb != "PING" && verb != "PONG") receipt_.Add({FieldOf<&model::IrcSession::lines>(line)});
    if (verb == "PASS") conversation_.NoteCredential("irc", nick_, argument);
    if (verb == "NICK")
      receipt_.Add({FieldOf<&model::IrcSession::nick>(nick_ = FirstWord(argument))});
    if (verb == "USER")
      receipt_.Add({FieldOf<&model::IrcSession::user>(user_ = FirstWord(argument))});
    if (verb == "CAP" && Command(argument).verb == "LS") Say("CAP * LS :");
    if (verb == "CAP" && Command(argument).verb == "REQ")
      Say("CAP * NAK " + Command(argument).argument);
    if (verb == "PING") Say(Cat("PONG ", server_, " :", FirstWord(argument)));
    if (verb == "JOIN") JoinChannels(Cursor(argument).Until(' '));
    if (!welcomed_ && !nick_.empty() && !user_.empty()) Welcome();
    if (verb == "QUIT") conversation_.stream.Say("ERROR :Closing link");
    return verb != "QUIT";
  }

 private:
  void Say(const std::string& text) { conversation_.stream.Say(":", server_, " ", text); }
  void Numeric(const char* code, const std::string& text) { Say(Cat(code, " ", nick_, " ", text)); }

  void Welcome() {
    welcomed_ = true;
    Numeric("001", ":Welcome to the Internet Relay Network " + nick_);
    Numeric("002", ":Your host is " + server_);
    Numeric("003", ":This server was created a while ago");
    Numeric("004", server_ + " ircd-2.11 iow biklmnopstv");
    Numeric("375", ":- Message of the day");
    Numeric("376", ":End of MOTD command");
  }

  void JoinChannels(const std::string& list) {
    std::vector<std::string> channels = Split(list, ',');
    channels.resize(std::min(channels.size(), kMaxChannelsAtOnce));
    for (const std::string& channel : channels) {
      receipt_.Add({FieldOf<&model::IrcSession::channels>(channel)});
      conversation_.stream.Say(":", nick_, "!", user_, "@localhost JOIN :", channel);
      Numeric("353", Cat("= ", channel, " :@op ", nick_));
      Numeric("366", channel + " :End of NAMES list");
    }
  }

  Conversation& conversation_;
  const Receipt receipt_;
  const std::string server_;
  std::string nick_, user_;
  bool welcomed_ = false;
};

}  // namespace

bool LooksLikeIrc(std::string_view first) {
  const std::string verb = Lower(first.substr(0, 5));
  return verb == "nick " || verb == "user " || verb == "pass " || verb == "cap l" ||
         verb == "cap r";
}

void ServeIrc(Conversation& conversation) {
  IrcSession session(conversation);
  while (const auto line = conversation.stream.Line()) {
    if (!session.Handle(*line)) return;
  }
}

}  // namespace blastcell::network::helper
