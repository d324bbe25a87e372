#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "report/html.h"
#include "report/plain.h"

// Reports as text for people. What returns lines makes its input Printable, and ends each line.
namespace blastcell::report {

std::string Shorten(std::string_view text, size_t bytes);  // Ends in "..." if it had to cut.
std::string FormatDuration(int64_t millis);                // "340 ms", "12.3 s", "5 min 2 s".
std::string Count(size_t count, std::string_view noun);    // "1 file", "2 processes".
// A host, address or URL that nothing turns into a link: "hxxp://evil[.]example/a.sh".
std::string Defang(std::string_view indicator);
std::string Refang(std::string_view indicator);

// Printable text, in colour if standard output is a terminal and NO_COLOR is unset.
std::string Paint(std::string_view text, Tone tone);
// Aligned columns, indented by two. Past `limit` rows, a last line counts the rest.
std::string Columns(const std::vector<std::vector<std::string>>& rows, size_t limit = 20);
// An empty line, the title and the lines; nothing if there are no lines.
std::string Block(std::string_view title, std::string_view lines);
// Empty for a complete report.
std::string ProblemsBlock(const model::Coverage& report, const char* failure = "The lab failed");
std::string NetworkBlock(const model::Traffic& traffic);  // Defanged.

}  // namespace blastcell::report
