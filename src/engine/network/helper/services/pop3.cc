#include "engine/network/helper/services/sasl.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

constexpr std::string_view kMail =
    "From: Accounts <accounts@billing.example>\r\nTo: office@company.example\r\n"
    "Subject: Your invoice\r\n\r\nThe invoice for this month is ready.\r\n";

// The mailbox always holds that one mail.
std::string AnswerAboutMailbox(const Command& command) {
  const auto& [verb, argument] = command;
  if (verb == "STAT") return Cat("+OK 1 ", kMail.size());
  if (verb == "LIST" || verb == "UIDL") {
    const std::string entry = verb == "LIST" ? Cat("1 ", kMail.size()) : "1 00000001";
    return argument.empty() ? Cat("+OK 1 messages:\r\n", entry, "\r\n.") : "+OK " + entry;
  }
  if (verb == "RETR" || verb == "TOP") return Cat("+OK ", kMail.size(), " octets\r\n", kMail, ".");
  return verb == "DELE" || verb == "NOOP" || verb == "RSET" ? "+OK" : "-ERR Unknown command.";
}

}  // namespace

void ServePop3(Conversation& conversation) {
  Stream& stream = conversation.stream;
  std::string user;
  stream.Say("+OK Dovecot ready.");
  while (const auto line = stream.Line()) {
    const Command command(*line);
    const auto& [verb, argument] = command;
    if (verb == "CAPA") {
      stream.Say("+OK\r\nTOP\r\nUIDL\r\nUSER\r\nSASL PLAIN LOGIN\r\n",
                 conversation.tls ? "" : "STLS\r\n", ".");
    } else if (verb == "STLS" && !conversation.tls) {
      stream.Say("+OK Begin TLS negotiation now.");
      if (!conversation.StartTls()) return;
    } else if (verb == "USER") {
      user = argument;
      stream.Say("+OK");
    } else if (verb == "PASS") {
      conversation.NoteCredential("pop3", user, argument);
      stream.Say("+OK Logged in.");
    } else if (verb == "AUTH") {
      stream.Say(Authenticate(conversation, "pop3", "+ ", argument)
                     ? "+OK Logged in."
                     : "-ERR Unsupported mechanism.");
    } else if (verb == "QUIT") {
      return stream.Say("+OK Logging out.");
    } else {
      conversation.NoteMessage("pop3", "", *line);
      stream.Say(AnswerAboutMailbox(command));
    }
  }
}

}  // namespace blastcell::network::helper
