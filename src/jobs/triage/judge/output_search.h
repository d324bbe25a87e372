#pragma once
#include <memory>
#include <optional>
#include <string>

namespace re2 {
class RE2;
}

namespace blastcell::triage {

// Looks for an oracle's text in one stream of a PoC, however long. A line does not count if it only
// quotes the PoC's source or its payload, or says the opposite.
class OutputSearch {
 public:
  static OutputSearch ForText(std::string_view text);
  static OutputSearch ForPattern(const std::string& pattern);  // As RE2 reads it, line by line.
  // Why it is no regular expression, or "".
  static std::string FaultOf(const std::string& pattern);

  void Add(std::string_view bytes);
  void End();
  [[nodiscard]] const std::optional<std::string>& line() const { return line_; }  // Printable.

 private:
  void Search(size_t end);

  std::shared_ptr<const re2::RE2> pattern_;
  std::string text_;  // The end of the stream.
  size_t from_ = 0;   // What lies before this in it has been searched.
  std::optional<std::string> line_;
};

}  // namespace blastcell::triage
