#pragma once
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "cli/session.h"

// A command is added by adding a file. commands/greet.cc would hold:
//
//   void AddGreetCommand(Command& root) {
//     Command& command = root.Add("greet", "Say hello");
//     auto& flags = command.Keep<Flags>();
//     command.Option("NAME", flags.name, "Whom to greet").Required();
//     command.Option("--times", flags.times, "How often").Shown("N").Range(1, 9);
//     command.Run([&flags](Session& session) -> Expected<int> { ... });
//   }
namespace blastcell::cli {

struct Parameter {
  // A bool is a flag. A list is a repeatable option, or the remaining positional arguments.
  using Target = std::variant<bool*, std::string*, int64_t*, double*, std::vector<std::string>*>;
  std::string name;  // "--name", "-n,--name", or "NAME" for a positional argument.
  Target target;     // Holds the default.
  std::string help;
  std::string shown;
  bool required = false;
  std::vector<std::string> choices;
  double least = 0;
  double most = 1e9;

  Parameter& Required();
  Parameter& Shown(std::string placeholder);          // As in "--out DIR".
  Parameter& OneOf(std::vector<std::string> values);  // In any letter case.
  Parameter& Range(double from, double to);           // For numbers; by default 0 to 1e9.
};

// A declaration only; cli/parser.cc does the parsing. Every command takes --json.
struct Command {
  // Returns the exit status. An error is printed, and exits with 2 if it is the caller's mistake
  // (kBadInput, kNotFound) and 3 otherwise.
  using Action = std::function<Expected<int>(Session&)>;

  Command& Add(std::string sub_name, std::string sub_help);
  Parameter& Option(std::string option_name, Parameter::Target target, std::string option_help);
  template <typename T>
  Parameter& Option(std::string option_name, T& target, std::string option_help) {
    return Option(std::move(option_name), Parameter::Target(&target), std::move(option_help));
  }
  // Takes the words after "--". If `required`, plain words without "--" do as well.
  void Rest(std::string rest_name, std::vector<std::string>& words, bool required = false);
  void Run(Action run) { action = std::move(run); }
  // Storage for the values of options, which lives as long as the command.
  template <typename T>
  T& Keep() {
    auto value = std::make_shared<T>();
    kept.push_back(value);
    return *value;
  }

  std::string name;
  std::string help;
  std::list<Command> commands;
  std::list<Parameter> parameters;
  Parameter rest;
  Action action;
  std::function<void()> on_error;  // Called if the action returns one.
  bool passes_status = false;      // The exit status is a guest command's, so a lab failure is 125.
  std::vector<std::shared_ptr<void>> kept;
};

}  // namespace blastcell::cli
