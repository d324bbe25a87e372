#pragma once
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"

// TOML files that people type, read so that every mistake is told by file, line and key.
namespace blastcell::templates {

inline constexpr size_t kMaxDocumentBytes = 256 << 10;
inline constexpr size_t kMaxDocumentDots = 4000;  // Each could be a level of nesting.

struct Node {
  enum class Kind { kText, kInteger, kFlag, kList, kTable, kOther };
  Kind kind = Kind::kTable;
  std::string key;    // Within its table.
  std::string where;  // "target.toml:12: oracle.file"
  std::string text;
  int64_t number = 0;          // Also a flag's value.
  std::vector<Node> children;  // In the order of the file.

  // Replaces `from` in every text and key, at any depth.
  void Replace(std::string_view from, std::string_view to);
};

// Whether an error quotes the line that it is in. A file may hold secrets.
enum class Quoting { kLine, kNothing };

// `name` stands for the file in messages. Every error is kBadInput.
Expected<Node> ParseDocument(std::string_view bytes, const std::string& name,
                             Quoting quoting = Quoting::kLine);
Expected<Node> ReadDocument(const Path& file, const std::string& name,
                            Quoting quoting = Quoting::kLine);

// A text of the file, which remembers its place for errors that only show later.
struct Line {
  std::string text;
  std::string where;
  explicit operator bool() const { return !text.empty(); }
};

std::vector<std::string> TextsOf(const std::vector<Line>& lines);

template <typename... Parts>
Failure Mistake(const std::string& where, const Parts&... parts) {
  return Fail(Fault::kBadInput, where, ": ", parts...);
}

// Reads the keys of one table, in any letter case. A missing key gives the fallback or nothing.
// The first mistake is kept for Finish.
class Fields {
 public:
  explicit Fields(const Node& table);

  const Node* Find(const std::string& key);
  Line Text(const std::string& key);
  std::vector<Line> Texts(const std::string& key);  // One text, or a list of them.
  // A table of texts, as keys and values in the order of the file.
  std::vector<std::pair<std::string, Line>> Pairs(const std::string& key);
  int64_t Integer(const std::string& key, int64_t fallback, int64_t least, int64_t most);
  // A number of MiB, or a text such as "2 GiB".
  int64_t Mebibytes(const std::string& key, int64_t least, int64_t most);
  bool Flag(const std::string& key, bool fallback);

  void Refuse(const std::string& where, const std::string& why);
  Status Finish();  // Also refuses the keys that nobody asked for.

 private:
  Line TextOf(const Node& node);

  const Node& table_;
  std::set<std::string> known_;
  Status status_;
};

}  // namespace blastcell::templates
