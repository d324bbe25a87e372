// The client's side of PostgreSQL's protocol, version 3.
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

constexpr uint32_t kVersion3 = 3;
constexpr uint32_t kSpecialRequest = 1234;  // For encryption, or to cancel a query.

std::optional<std::string> ReadFramed(Stream& stream) {
  const uint32_t size = Cursor(stream.ReadMessage(4).value_or("")).Number(4);
  return size < 4 ? std::nullopt : stream.ReadMessage(size - 4);
}

// The values that a Bind message gives a prepared statement.
std::string Parameters(Cursor body) {
  body.Until('\0');
  body.Until('\0');
  body.Take(2 * body.Number(2));
  std::string text;
  for (uint32_t n = 1, count = body.Number(2); n <= count && !body.rest().empty(); ++n) {
    const uint32_t size = body.Number(4);
    text += Cat(n == 1 ? "-- $" : ", $", n, " = ", size == UINT32_MAX ? "NULL" : body.Take(size));
  }
  return text;
}

}  // namespace

bool LooksLikePostgres(std::string_view first) {
  Cursor cursor(first);
  const uint32_t size = cursor.Number(4);
  const uint32_t version = cursor.Number(2);
  return size >= 8 && size <= 10000 && (version == kVersion3 || version == kSpecialRequest);
}

void WatchPostgres(Conversation& conversation) {
  Stream& stream = conversation.stream;
  std::string startup;
  while (Cursor(startup).Number(2) != kVersion3) {
    if (!LooksLikePostgres(stream.Peek(8))) return;  // TLS has begun, or the client has left.
    startup = ReadFramed(stream).value_or("");
  }
  std::map<std::string, std::string> settings;
  Cursor pairs(startup);
  for (pairs.Take(4); !pairs.rest().empty();) {
    const std::string name = pairs.Until('\0');
    settings[name] = pairs.Until('\0');
  }
  const std::string& user = settings["user"];
  const std::string& database = settings.try_emplace("database", user).first->second;
  const Receipt login = conversation.Note(
      Kind::kCredential,
      {FieldOf<&model::Login::service>("postgres"), FieldOf<&model::Login::user>(user)});

  while (const auto type = stream.ReadMessage(1)) {
    const auto message = ReadFramed(stream);
    if (!message) return;
    Cursor body(*message);
    if (*type == "p") login.Add({FieldOf<&model::Login::password>(body.Until('\0'))});
    if (*type == "P") body.Until('\0');  // The statement's name.
    const std::string text = *type == "Q" || *type == "P" ? body.Until('\0')
                             : *type == "B"               ? Parameters(body)
                                                          : "";
    if (!text.empty())
      conversation.Note(Kind::kQuery, {FieldOf<&model::SqlQuery::user>(user),
                                       FieldOf<&model::SqlQuery::database>(database),
                                       FieldOf<&model::SqlQuery::text>(text)});
  }
}

}  // namespace blastcell::network::helper
