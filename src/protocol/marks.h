#pragma once
#include <string>
#include <string_view>

#include "base/cat.h"

// In a detonation, what the fake internet serves does one harmless thing when it is run: it starts
// kMarkProgram with a mark as its argument, and the trace shows that.
namespace blastcell::protocol {

inline constexpr std::string_view kMarkProgram = "/bin/true";
inline constexpr std::string_view kDownloadMark =
    "7c41d09e";                                               // In a file that the guest asked for.
inline constexpr std::string_view kCommandMark = "b3a95f62";  // In what it was told to do.
// How MarkedCode begins. Whoever takes that line for a program's name fails to find this.
inline constexpr std::string_view kMarkedCodeStart = R"(q="""=;system(q{)";

inline std::string MarkedCommand(std::string_view mark) { return Cat(kMarkProgram, ' ', mark); }

// One line that runs the command once, whether Perl, a shell or Python reads it, in that order.
inline std::string MarkedCode(std::string_view mark) {
  const std::string command = MarkedCommand(mark);
  return Cat(kMarkedCodeStart, command, R"(});#";)", command, R"( #""";__import__("os").system(")",
             command, "\")\n");
}

}  // namespace blastcell::protocol
