#pragma once
#include "codec/describe.h"
#include "engine/templates/document.h"

// Reads a TOML table into a described struct (codec/describe.h), as leniently as Fields does and
// with its messages. A member is one of these, or a std::optional of one:
//
//   Line                       a text that is not empty
//   std::vector<Line>          one text, or a list of them
//   std::vector<Pair>          a table of texts
//   bool, an integer           an integer needs a Range
//   std::variant<bool, Line>   true, false or a text
//   Node                       anything, for the caller to read
//
// A key that is absent keeps its initial value, unless its member is Required.
namespace blastcell::templates {

struct Pair {
  std::string key;
  Line value;
};

BOOST_DESCRIBE_STRUCT(Line, (), (text, where))
BOOST_DESCRIBE_STRUCT(Pair, (), (key, value))
BOOST_DESCRIBE_ENUM(Node::Kind, kText, kInteger, kFlag, kList, kTable, kOther)
BOOST_DESCRIBE_STRUCT(Node, (), (kind, key, where, text, number, children))

Status DecodeTableInto(const Node& table, const codec::Type& type, void* value);

template <typename T>
Expected<T> DecodeTable(const Node& table) {
  T value = T();
  TRY(DecodeTableInto(table, codec::TypeOf<T>(), &value));
  return value;
}

}  // namespace blastcell::templates
