#include "base/text.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

// The length of "123 " before a message that is framed by its size (RFC 6587), or 0.
size_t CountLength(std::string_view text) {
  const size_t digits = text.find_first_not_of("0123456789");
  return digits > 0 && digits <= 6 && text[digits] == ' ' ? digits + 1 : 0;
}

void Note(const Flow& flow, std::string_view message) {
  flow.NoteMessage(
      "syslog", "",
      std::string(message.substr(0, message.find_last_not_of(std::string_view("\0\r\n", 3)) + 1)));
}

}  // namespace

bool LooksLikeSyslog(std::string_view first) {
  first.remove_prefix(CountLength(first));
  const size_t end = first.find('>');
  return first.starts_with('<') && end <= 4 && ParseInteger(first.substr(1, end - 1));
}

Reply AnswerSyslog(Exchange& exchange, std::string_view payload) {
  Note(exchange, payload);
  return std::nullopt;
}

void ServeSyslog(Conversation& conversation) {
  Stream& stream = conversation.stream;
  while (!stream.Peek().empty()) {
    const size_t prefix = CountLength(stream.Peek(8));
    const int64_t size = ParseInteger(Trim(stream.Take(prefix))).value_or(0);
    Note(conversation, (prefix > 0 ? stream.ReadMessage(size) : stream.Line()).value_or(""));
  }
}

}  // namespace blastcell::network::helper
