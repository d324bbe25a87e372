#pragma once
#include <optional>
#include <string>
#include <vector>

// The error that a program died of, read from its hostile output.
namespace blastcell::triage {

struct Frame {
  std::string place;     // A file, or a Java class.
  bool loading = false;  // The file was being imported.
};

struct FatalError {
  std::string message;        // Printable.
  std::vector<Frame> frames;  // Innermost first, and without those of Java's and Node's own code.
};

// Of Python, Node, Java, Ruby, PHP, Perl or a shell.
std::optional<FatalError> FindFatalError(std::string_view errors);
// Whether the message tells of a slip in a program, and not of a refusal.
bool IsProgrammingError(std::string_view message);
// The line which says that a command was given the wrong arguments, or "".
std::string FindUsage(std::string_view output);
// The line which says that a function or an argument does not exist, or "".
std::string FindMissingName(std::string_view output);
// The line which says that a command is miswritten, or "".
std::string FindFaultyCommand(std::string_view errors);
// The line which says that a command lacked an interpreter, a module or a library, or could not be
// compiled, or "".
std::string FindStartFailure(std::string_view errors);

}  // namespace blastcell::triage
