#include "base/json.h"

#include "base/text.h"

namespace blastcell {
namespace {

// The library parses without recursion, but copies and prints with it.
bool TooDeep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size() && depth <= kMaxJsonDepth; ++at) {
    const char c = text[at];
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') ++at;
    if (!quoted && (c == '[' || c == '{')) ++depth;
    if (!quoted && (c == ']' || c == '}')) --depth;
  }
  return depth > kMaxJsonDepth;
}

}  // namespace

Expected<Json> ParseJson(std::string_view text) {
  if (TooDeep(text)) {
    return Fail(Fault::kBadInput, "the JSON nests deeper than ", kMaxJsonDepth, " levels");
  }
  try {
    return Expected<Json>(tl::in_place, Json::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return Fail(Fault::kBadInput,
                "not valid JSON: ", Printable(what.substr(what.find("] ") + 2, 200)));
  }
}

std::string Dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& Member(const Json& object, std::string_view key) {
  static const Json null;
  if (!object.is_object()) return null;
  const auto found = object.find(std::string(key));
  return found == object.end() ? null : *found;
}

std::string Text(const Json& object, std::string_view key, std::string_view fallback) {
  const Json& value = Member(object, key);
  return value.is_string() ? value.get<std::string>() : std::string(fallback);
}

int64_t Integer(const Json& object, std::string_view key, int64_t fallback) {
  const Json& value = Member(object, key);
  return value.is_number_integer() ? value.get<int64_t>() : fallback;
}

double Real(const Json& object, std::string_view key, double fallback) {
  const Json& value = Member(object, key);
  return value.is_number() ? value.get<double>() : fallback;
}

bool Flag(const Json& object, std::string_view key, bool fallback) {
  const Json& value = Member(object, key);
  return value.is_boolean() ? value.get<bool>() : fallback;
}

std::vector<std::string> Texts(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  const Json& values = Member(object, key);
  if (!values.is_array()) return texts;
  for (const Json& value : values) {
    if (value.is_string()) texts.push_back(value.get<std::string>());
  }
  return texts;
}

}  // namespace blastcell
