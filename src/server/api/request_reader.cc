#include "server/api/request_reader.h"

#include <algorithm>

#include "base/text.h"
#include "codec/json.h"

namespace blastcell::api {
namespace {

size_t CountOutsideStrings(std::string_view json, std::string_view marks) {
  size_t count = 0;
  bool quoted = false;
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') quoted = !quoted;
    if (!quoted && marks.find(json[at]) != marks.npos) ++count;
    if (quoted && json[at] == '\\') ++at;
  }
  return count;
}

// Text that is no value of the type stays text, for the codec to refuse.
Json ParameterValue(const std::string& text, const codec::Type& type) {
  using Shape = codec::Type::Shape;
  if (type.shape == Shape::kOptional) return ParameterValue(text, type.item());
  if (const auto number = ParseInteger(text); number && type.shape == Shape::kInteger) {
    return *number;
  }
  if (type.shape == Shape::kBoolean && (Lower(text) == "true" || text == "1")) return true;
  if (type.shape == Shape::kBoolean && (Lower(text) == "false" || text == "0")) return false;
  if (type.shape == Shape::kNumber) return ParseJson(text).value_or(Json(text));
  return text;
}

}  // namespace

Status ReadQuery(const http::Query& query, const codec::Type& type, void* value) {
  Json values = Json::object();
  for (const auto& [name, text] : query) {
    const auto property = std::ranges::find(type.properties, name, &codec::Property::name);
    if (property == type.properties.end()) continue;
    const codec::Type& its_type = property->type();
    if (its_type.shape == codec::Type::Shape::kList) {
      values[name].push_back(ParameterValue(text, its_type.item()));
    } else if (values.contains(name)) {
      return Fail(Fault::kBadInput, "query.", name, " must be given only once");
    } else {
      values[name] = ParameterValue(text, its_type);
    }
  }
  return codec::ReadInto(values, type, value, "query", codec::Unknown::kRefuse);
}

Status ReadBody(std::string_view text, const codec::Type& type, void* value,
                codec::Unknown unknown) {
  if (CountOutsideStrings(text, ":") > kMaxJsonMembers) {
    return Fail(Fault::kBadInput, "the JSON has more than ", kMaxJsonMembers, " members");
  }
  if (CountOutsideStrings(text, ",[") > kMaxJsonValues) {
    return Fail(Fault::kBadInput, "the JSON has more than ", kMaxJsonValues, " values");
  }
  const Json json = TRY(ParseJson(Trim(text).empty() ? "{}" : text));
  return codec::ReadInto(json, type, value, "body", unknown);
}

}  // namespace blastcell::api
