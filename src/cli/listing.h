#pragma once
#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"

// The shapes that most subcommands have.
namespace blastcell::cli {

using Row = std::vector<std::string>;

// Fetches an array, and prints it as JSON or as a table.
Expected<int> PrintList(Session& session, const std::string& target, Row heading,
                        const std::function<Row(const Json& item)>& row);

// Prints a document with --json, and otherwise one line.
Expected<int> PrintResult(Session& session, const Json& document, const std::string& line);

// Adds the subcommand `name ID...`, which sends `method` to `collection`/ID`suffix` for each. One
// that fails does not stop the others.
void AddForEach(Command& parent, const std::string& name, const std::string& help,
                const std::string& method, const std::string& collection,
                const std::string& suffix = "");

std::string ShortTime(const Json& object, std::string_view key);  // Without the milliseconds.

// `GROUP chown KEY ID...`, for the things below `path`.
void AddChown(Command& group, const std::string& path);

}  // namespace blastcell::cli
