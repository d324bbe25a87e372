#include "base/text.h"
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/sasl.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

// From "FROM:<a@b> SIZE=1" or "TO: a@b".
std::string MailboxIn(std::string_view argument) {
  Cursor cursor(Trim(argument.substr(argument.find(':') + 1)));
  if (!cursor.rest().starts_with('<')) return cursor.Until(' ');
  cursor.Take(1);
  return cursor.Until('>');
}

void ReadMail(Stream& stream, const Receipt& mail) {
  std::string batch;
  bool in_head = true;
  bool at_line_start = true;
  while (auto line = stream.RawLine()) {
    if (at_line_start && (*line == ".\r\n" || *line == ".\n")) break;
    if (at_line_start && line->starts_with('.')) line->erase(0, 1);
    at_line_start = line->ends_with('\n');
    in_head = in_head && !Trim(*line).empty();
    if (in_head && Lower(line->substr(0, 8)) == "subject:") {
      mail.Add(
          {FieldOf<&model::Mail::subject>(std::string(Trim(std::string_view(*line).substr(8))))});
    }
    batch += *line;
    // Nothing is held back while the next read may wait.
    if (stream.buffered().find('\n') == std::string_view::npos)
      mail.Append(kMailBody, std::exchange(batch, {}));
  }
  mail.Append(kMailBody, batch);
}

}  // namespace

bool LooksLikeSmtp(std::string_view first) {
  const std::string verb = Lower(first.substr(0, 5));
  return verb == "ehlo " || verb == "helo ";
}

void ServeSmtp(Conversation& conversation) {
  Stream& stream = conversation.stream;
  const std::string host = conversation.Host();
  Receipt mail;
  stream.Say("220 ", host, " ESMTP Postfix");
  while (const auto line = stream.Line()) {
    const auto [verb, argument] = Command(*line);
    if (verb == "EHLO") {
      stream.Say("250-", host, "\r\n250-PIPELINING\r\n250-8BITMIME\r\n",
                 conversation.tls ? "" : "250-STARTTLS\r\n", "250 AUTH PLAIN LOGIN");
    } else if (verb == "STARTTLS" && !conversation.tls) {
      stream.Say("220 2.0.0 Ready to start TLS");
      if (!conversation.StartTls()) return;
    } else if (verb == "AUTH") {
      stream.Say(Authenticate(conversation, "smtp", "334 ", argument)
                     ? "235 2.7.0 Authentication successful"
                     : "504 5.5.4 Unrecognized authentication type");
    } else if (verb == "MAIL") {
      mail = conversation.Note(Kind::kSmtp, {FieldOf<&model::Mail::from>(MailboxIn(argument))});
      stream.Say("250 2.1.0 Ok");
    } else if (verb == "RCPT" || verb == "DATA") {
      if (!mail) mail = conversation.Note(Kind::kSmtp, {});
      if (verb == "RCPT") {
        mail.Add({FieldOf<&model::Mail::to>(MailboxIn(argument))});
      } else {
        stream.Say("354 End data with <CR><LF>.<CR><LF>");
        ReadMail(stream, std::exchange(mail, {}));
      }
      stream.Say("250 2.0.0 Ok");
    } else if (verb == "HELO" || verb == "NOOP" || verb == "RSET") {
      stream.Say("250 ", host);
    } else if (verb == "QUIT") {
      return stream.Say("221 2.0.0 Bye");
    } else {
      conversation.NoteMessage("smtp", "", *line);
      stream.Say(verb == "VRFY" ? "252 2.0.0 Ok" : "502 5.5.2 Error: command not recognized");
    }
  }
}

}  // namespace blastcell::network::helper
