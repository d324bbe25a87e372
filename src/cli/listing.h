#pragma once
#include <map>
#include <string>
#include <vector>

#include "cli/command.h"

// The shapes that most subcommands have.
namespace blastcell::cli {

using Row = std::vector<std::string>;

// Prints a described document with --json, and otherwise one line.
Expected<int> PrintResult(Session& session, codec::View document, const std::string& line);
template <typename Described>
Expected<int> PrintResult(Session& session, const Described& document, const std::string& line) {
  return PrintResult(session, codec::ViewOf(document), line);
}

// Fetches a list, and prints it as JSON or as a table.
template <typename Item>
Expected<int> PrintList(Session& session, const std::string& target, Row heading,
                        Row (*row)(const Item& item)) {
  client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
  const auto sent = TRY(api.Get<codec::Any>(target));
  if (session.json()) return PrintResult(session, sent, "");
  std::vector<Row> rows{std::move(heading)};
  for (const Item& item : TRY(client::ReadReply<std::vector<Item>>(sent.json))) {
    rows.push_back(row(item));
  }
  PrintTable(rows);
  return kExitOk;
}

// The document of a command that has one thing to say, such as {"stopped": true}.
template <typename T>
std::map<std::string, T> OneMember(const std::string& name, T value) {
  return {{name, std::move(value)}};
}

// Adds the subcommand `name ID...`, which sends `method` to `collection`/ID`suffix` for each. One
// that fails does not stop the others.
void AddForEach(Command& parent, const std::string& name, const std::string& help,
                const std::string& method, const std::string& collection,
                const std::string& suffix = "");

std::string ShortTime(const std::string& time);  // Without the milliseconds.

// `GROUP chown KEY ID...`, for the things below `path`.
void AddChown(Command& group, const std::string& path);

}  // namespace blastcell::cli
