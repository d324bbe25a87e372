#include "server/api/schema.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::api {
namespace {

constexpr std::string_view kRefPrefix = "#/components/schemas/";

Json Expand(Json schema) {
  if (schema.is_string()) {
    const std::string word = schema;
    if (word.starts_with('[')) {
      return {{"type", "array"}, {"items", Expand(word.substr(1, word.size() - 2))}};
    }
    if (word == Lower(word)) return {{"type", word}};
    return {{"$ref", Cat(kRefPrefix, word)}};
  }
  if (!schema.is_object()) return schema;
  if (schema.contains("properties")) {
    if (!schema.contains("type")) schema["type"] = "object";
    for (Json& member : schema["properties"]) member = Expand(member);
  }
  for (const char* name : {"items", "additionalProperties"}) {
    if (schema.contains(name)) schema[name] = Expand(schema[name]);
  }
  return schema;
}

bool HasType(const Json& value, const Json& type) {
  if (type.is_array()) {
    return std::ranges::any_of(type, [&](const Json& one) { return HasType(value, one); });
  }
  if (type == "integer") return value.is_number_integer();
  return type.is_null() || type == value.type_name();
}

size_t Characters(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

Status CheckRange(double amount, const Json& least, const Json& most, const std::string& where,
                  std::string_view unit) {
  const char* verb = unit.empty() ? " must be" : " must have";
  if (least.is_number() && amount < least.get<double>()) {
    return Fail(Fault::kBadInput, where, verb, " at least ", Dump(least), unit);
  }
  if (most.is_number() && amount > most.get<double>()) {
    return Fail(Fault::kBadInput, where, verb, " at most ", Dump(most), unit);
  }
  return {};
}

Status ValidateMembers(const Json& value, const Json& schema, const Json& named,
                       const std::string& where) {
  for (const std::string& name : Texts(schema, "required")) {
    if (Member(value, name).is_null()) return Fail(Fault::kBadInput, where, " needs '", name, "'");
  }
  const Json& known = Member(schema, "properties");
  const Json& others = Member(schema, "additionalProperties");
  for (const auto& [name, member] : value.items()) {
    const std::string place = Cat(where, ".", Printable(name.substr(0, 100)));
    TRY(Validate(name, Member(schema, "propertyNames"), named, "the name of " + place));
    if (known.contains(name)) {
      if (!member.is_null()) TRY(Validate(member, known[name], named, place));
    } else if (others == false) {
      std::vector<std::string> names;
      for (const auto& entry : known.items()) names.push_back(entry.key());
      return Fail(Fault::kBadInput, place, " is unknown; the members are ", Join(names, ", "));
    } else {
      TRY(Validate(member, others, named, place));
    }
  }
  return {};
}

Json TypedValue(const std::string& text, const std::string& type) {
  if (const auto number = ParseInteger(text); number && type == "integer") return *number;
  if (type == "boolean" && (Lower(text) == "true" || text == "1")) return true;
  if (type == "boolean" && (Lower(text) == "false" || text == "0")) return false;
  if (type == "number") return ParseJson(text).value_or(Json(text));
  return text;
}

}  // namespace

Json ParseSchema(std::string_view text) {
  text = Trim(text);
  if (text.empty()) return {};
  if (!text.starts_with('{')) return Expand(text);
  const auto schema = ParseJson(text);
  if (!schema) throw std::logic_error(Cat(schema.error().message, " in the schema ", text));
  return Expand(*schema);
}

Status Validate(const Json& value, const Json& schema, const Json& named,
                const std::string& where) {
  if (!schema.is_object()) return {};
  if (const std::string ref = Text(schema, "$ref"); !ref.empty()) {
    return Validate(value, named.at(ref.substr(kRefPrefix.size())), named, where);
  }
  const auto rule = [&](const char* name) -> const Json& { return Member(schema, name); };
  if (!HasType(value, rule("type"))) {
    return Fail(Fault::kBadInput, where, " must be of type ", Dump(rule("type")));
  }
  if (const Json& choices = rule("enum");
      choices.is_array() && std::find(choices.begin(), choices.end(), value) == choices.end()) {
    return Fail(Fault::kBadInput, where, " must be one of ", Dump(choices));
  }
  if (value.is_number()) return CheckRange(value, rule("minimum"), rule("maximum"), where, "");
  if (value.is_string()) {
    return CheckRange(Characters(value.get_ref<const std::string&>()), rule("minLength"),
                      rule("maxLength"), where, " character(s)");
  }
  if (value.is_array()) {
    TRY(CheckRange(value.size(), rule("minItems"), rule("maxItems"), where, " item(s)"));
    for (size_t at = 0; at < value.size(); ++at) {
      TRY(Validate(value[at], rule("items"), named, Cat(where, "[", at, "]")));
    }
  }
  if (!value.is_object()) return {};
  TRY(CheckRange(value.size(), Json(), rule("maxProperties"), where, " members"));
  return ValidateMembers(value, schema, named, where);
}

Json TypedQuery(const http::Query& query, const Json& schema) {
  Json values = Json::object();
  for (const auto& [name, text] : query) {
    const Json& rule = Member(Member(schema, "properties"), name);
    if (Text(rule, "type") == "array") {
      values[name].push_back(text);
    } else if (!rule.is_null()) {
      // A repeated parameter becomes an array, which fails the check of its type.
      const Json value = TypedValue(text, Text(rule, "type"));
      values[name] = values.contains(name) ? Json::array({value}) : value;
    }
  }
  return values;
}

Json WithNullableMembers(Json schema) {
  if (!schema.contains("properties")) return schema;
  const std::vector<std::string> required = Texts(schema, "required");
  for (const auto& entry : schema["properties"].items()) {
    if (std::ranges::count(required, entry.key()) > 0) continue;
    entry.value() = {{"anyOf", Json::array({entry.value(), Json{{"type", "null"}}})}};
  }
  return schema;
}

}  // namespace blastcell::api
