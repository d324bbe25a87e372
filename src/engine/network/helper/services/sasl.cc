#include "engine/network/helper/services/sasl.h"

#include "base/hash.h"
#include "engine/network/helper/bytes.h"

namespace blastcell::network::helper {

bool Authenticate(Conversation& conversation, const char* service, const char* prompt,
                  std::string_view argument) {
  Command request(argument);
  const auto ask = [&](const char* challenge) {
    if (request.argument.empty()) {
      conversation.stream.Say(prompt, challenge);
      request.argument = conversation.stream.Line().value_or("");
    }
    // What is not Base64 is kept as it was sent: a credential is evidence either way.
    const std::string answer = std::exchange(request.argument, {});
    return FromBase64(answer).value_or(answer);
  };
  std::string user;
  std::string password;
  if (request.verb == "PLAIN") {
    const std::string joined = ask("");
    Cursor cursor(joined);
    cursor.Until('\0');
    user = cursor.Until('\0');
    password = cursor.rest();
  } else if (request.verb == "LOGIN") {
    user = ask("VXNlcm5hbWU6");      // "Username:"
    password = ask("UGFzc3dvcmQ6");  // "Password:"
  } else {
    return false;
  }
  conversation.NoteCredential(service, std::move(user), std::move(password));
  return true;
}

}  // namespace blastcell::network::helper
