#include "cli/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "base/install.h"
#include "base/text.h"

namespace blastcell::cli {
namespace {

using Words = std::vector<std::string>;

// Values are converted here: CLI11 reads 010 as octal, takes nan, and splits [a,b].
template <typename Number>
void Assign(const Parameter& parameter, Number* target, const std::string& word) {
  const std::string_view text = Trim(word);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), *target);
  if (error == std::errc() && end == text.data() + text.size() && *target >= parameter.least &&
      *target <= parameter.most) {
    return;
  }
  std::ostringstream message;
  message.precision(12);
  message << "must be a " << (std::is_integral_v<Number> ? "whole " : "") << "number from "
          << parameter.least << " to " << parameter.most << ", not '" << word << "'";
  throw CLI::ValidationError(parameter.name + " " + message.str());
}

void Assign(const Parameter& parameter, std::string* target, const std::string& word) {
  *target = word;
  if (parameter.choices.empty()) return;
  for (const std::string& choice : parameter.choices) {
    if (Lower(choice) != Lower(Trim(word))) continue;
    *target = choice;
    return;
  }
  throw CLI::ValidationError(
      Cat(parameter.name, " must be one of ", Join(parameter.choices, ", "), ", not '", word, "'"));
}

void Assign(const Parameter& parameter, Words* target, const std::string& word) {
  Assign(parameter, &target->emplace_back(), word);
}

void Assign(const Parameter&, bool*, const std::string&) {}

// CLI11 takes a word in square brackets for a list, and ++ for the end of a subcommand. A byte that
// no argument can hold hides that.
constexpr char kShield = '\0';

std::string Shielded(const std::string& word) {
  return word.ends_with(']') || word == "++" ? word + kShield : word;
}

std::string Unshielded(std::string word) {
  std::erase(word, kShield);
  return word;
}

void Declare(CLI::App& app, const Parameter& parameter) {
  if (bool* const* flag = std::get_if<bool*>(&parameter.target)) {
    app.add_flag(parameter.name, **flag, parameter.help);
    return;
  }
  const auto take = [&parameter](const CLI::results_t& words) {
    for (const std::string& word : words) {
      std::visit([&](auto* target) { Assign(parameter, target, Unshielded(word)); },
                 parameter.target);
    }
    return true;
  };
  CLI::Option* option = app.add_option(parameter.name, take, parameter.help);
  option->required(parameter.required);
  option->type_name(Placeholder(parameter));
  if (!std::holds_alternative<Words*>(parameter.target)) return;
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!parameter.name.starts_with('-')) option->expected(1, -1)->allow_extra_args();
}

void Declare(CLI::App& app, const Command& command, bool& json) {
  for (const Parameter& parameter : command.parameters) Declare(app, parameter);
  app.add_flag("--json", json, "Print JSON");
  if (!command.rest.name.empty()) app.footer(Cat("Put ", command.rest.name, "... after --"));
  if (command.rest.required) app.prefix_command();
  app.require_subcommand(0, 1);
  for (const Command& sub : command.commands) {
    Declare(*app.add_subcommand(sub.name, sub.help), sub, json);
  }
}

const Command* Named(const Command& parent, const std::string& name) {
  const auto found = std::ranges::find(parent.commands, name, &Command::name);
  return found == parent.commands.end() ? nullptr : &*found;
}

}  // namespace

std::string Placeholder(const Parameter& parameter) {
  if (!parameter.shown.empty()) return parameter.shown;
  if (!parameter.choices.empty()) return Join(parameter.choices, "|");
  const bool is_flag = std::holds_alternative<bool*>(parameter.target);
  return parameter.name.starts_with('-') && !is_flag ? "VALUE" : "";
}

Expected<Invocation> Parse(const Command& root, Words words) {
  const Command* command = &root;
  std::string path = root.name;
  for (const std::string& word : words) {
    if (word == "--json") continue;
    if (command->commands.empty() || word.starts_with('-')) break;
    const Command* sub = Named(*command, word);
    if (sub == nullptr && command->action) break;
    if (sub == nullptr) {
      return Fail(Fault::kBadInput, "'", word, "' is not a command; see `", path, " --help`");
    }
    command = sub;
    path += " " + word;
  }
  Words rest;
  if (const auto mark = std::ranges::find(words, "--");
      mark != words.end() && !command->rest.name.empty()) {
    rest.assign(mark + 1, words.end());
    words.erase(mark, words.end());
  }
  std::ranges::transform(words, words.begin(), Shielded);
  std::ranges::reverse(words);

  Invocation invocation;
  CLI::App app(root.help, root.name);
  app.set_version_flag("--version", "");
  Declare(app, root, invocation.json);
  const auto misuse = [&](const std::string& what) {
    return Fail(Fault::kBadInput, what, "; see `", path, " --help`");
  };
  try {
    app.parse(words);
  } catch (const CLI::CallForVersion&) {
    return Invocation{.text = Cat(root.name, " ", Version(), "\n")};
  } catch (const CLI::CallForHelp&) {
    return Invocation{.text = app.help()};
  } catch (const CLI::ParseError& error) {
    return misuse(error.what());
  }
  if (!command->action) return Fail(Fault::kBadInput, "a command is needed\n\n", app.help());
  if (!command->rest.name.empty()) {
    Words& target = *std::get<Words*>(command->rest.target);
    std::ranges::transform(app.remaining(true), std::back_inserter(target), Unshielded);
    if (!target.empty() && target[0].starts_with('-')) return misuse("unknown option " + target[0]);
    if (!target.empty() && !rest.empty()) return misuse(Cat("unexpected '", target[0], "'"));
    target.insert(target.end(), rest.begin(), rest.end());
    if (target.empty() && command->rest.required)
      return misuse(command->rest.name + " is required");
  }
  invocation.command = command;
  return invocation;
}

}  // namespace blastcell::cli
