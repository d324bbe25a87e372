#pragma once
#include <string>
#include <vector>

#include "cli/command.h"

namespace blastcell::cli {

struct Invocation {
  const Command* command = nullptr;  // Null if `text`, the help or the version, is all that is due.
  std::string text;
  bool json = false;
};

// What help shows after a parameter's name, as "DIR" in "--out DIR". It may be empty.
std::string Placeholder(const Parameter& parameter);

// Fills in the targets of the chosen command. Bad usage is kBadInput.
Expected<Invocation> Parse(const Command& root, std::vector<std::string> words);

}  // namespace blastcell::cli
