#include "cli/command.h"

namespace blastcell::cli {

Parameter& Parameter::Required() {
  required = true;
  return *this;
}

Parameter& Parameter::Shown(std::string placeholder) {
  shown = std::move(placeholder);
  return *this;
}

Parameter& Parameter::OneOf(std::vector<std::string> values) {
  choices = std::move(values);
  return *this;
}

Parameter& Parameter::Range(double from, double to) {
  least = from;
  most = to;
  return *this;
}

Command& Command::Add(std::string sub_name, std::string sub_help) {
  return commands.emplace_back(Command{.name = std::move(sub_name), .help = std::move(sub_help)});
}

Parameter& Command::Option(std::string option_name, Parameter::Target target,
                           std::string option_help) {
  return parameters.emplace_back(Parameter{std::move(option_name), target, std::move(option_help)});
}

void Command::Rest(std::string rest_name, std::vector<std::string>& words, bool required) {
  rest = {.name = std::move(rest_name), .target = &words, .required = required};
}

}  // namespace blastcell::cli
