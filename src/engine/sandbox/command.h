#pragma once
#include <string>

#include "protocol/messages.h"

namespace blastcell::sandbox {

using protocol::Command;
using protocol::Ending;
using protocol::FileInfo;

// A finished command. The output is the guest's, and may hold any bytes.
struct Result {
  Ending ending;
  std::string out;
  std::string err;
  bool cut = false;  // Whether output past the cap was dropped.
};

// As a shell would report it: the code, 128 plus the signal, 124 after a timeout, and 126 or 127
// for a command that could not start.
int ExitStatus(const Ending& ending);

// `script` run by bash, or by sh in a guest without it.
Command Shell(std::string script, Millis timeout);

}  // namespace blastcell::sandbox
