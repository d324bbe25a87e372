// The one source of shell completions. packaging/completions/ has a few lines for each shell.
#include <algorithm>

#include "base/text.h"
#include "cli/command.h"

namespace blastcell::cli {
namespace {

// What may follow `before`. Nothing means a file name, or anything.
std::vector<std::string> Candidates(const Command& root, const std::vector<std::string>& before,
                                    const std::string& begun) {
  const Command* command = &root;
  for (const std::string& word : before) {
    if (word == "--") return {};
    const auto sub = std::ranges::find(command->commands, word, &Command::name);
    if (sub != command->commands.end()) command = &*sub;
  }
  std::vector<std::string> options = {"--help", "--json"};
  for (const Parameter& parameter : command->parameters) {
    if (!parameter.name.starts_with('-')) continue;
    const std::vector<std::string> names = Split(parameter.name, ',');
    const bool takes_value = !std::holds_alternative<bool*>(parameter.target);
    if (takes_value && !before.empty() && std::ranges::count(names, before.back()) > 0) {
      return parameter.choices;
    }
    options.push_back(names.back());
  }
  if (begun.starts_with('-')) return options;
  std::vector<std::string> names;
  for (const Command& sub : command->commands) names.push_back(sub.name);
  return names;
}

}  // namespace

void AddCompleteCommand(Command& root) {
  Command& command = root.Add("complete", "List what the last word may become, for shells");
  auto& words = command.Keep<std::vector<std::string>>();
  command.Rest("WORD", words);
  command.Run([&root, &words](Session&) -> Expected<int> {
    const std::string begun = words.empty() ? "" : words.back();
    if (!words.empty()) words.pop_back();
    for (const std::string& word : Candidates(root, words, begun)) {
      if (word.starts_with(begun)) Print(word + "\n");
    }
    return kExitOk;
  });
}

}  // namespace blastcell::cli
