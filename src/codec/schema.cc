#include "codec/schema.h"

#include <cmath>
#include <stdexcept>

namespace blastcell::codec {
namespace {

using Shape = Type::Shape;

Json Number(double number) {
  return number == std::trunc(number) ? Json(static_cast<int64_t>(number)) : Json(number);
}

Json Sized(const char* type, const char* unit, const Rules& rules) {
  Json schema{{"type", type}};
  if (rules.min_size > 0) schema[Cat("min", unit)] = rules.min_size;
  if (rules.max_size < SIZE_MAX) schema[Cat("max", unit)] = rules.max_size;
  return schema;
}

Json OfString(const Rules& rules) {
  Json schema = Sized("string", "Length", rules);
  if (!rules.choices.empty()) schema["enum"] = rules.choices;
  if (rules.is_sha256) schema["pattern"] = "^[0-9a-f]{64}$";
  return schema;
}

Json OfNumber(const Type& type, const Rules& rules) {
  const bool whole = type.shape == Shape::kInteger;
  Json schema{{"type", whole ? "integer" : "number"}};
  if (whole && type.lowest == 0) schema["minimum"] = 0;
  if (rules.minimum) schema["minimum"] = Number(*rules.minimum);
  if (rules.maximum) schema["maximum"] = Number(*rules.maximum);
  return schema;
}

Json OrNull(Json schema) {
  const Json null{{"type", "null"}};
  if (schema.empty()) return schema;
  if (!schema.contains("anyOf")) return {{"anyOf", Json::array({std::move(schema), null})}};
  if (schema["anyOf"].back() != null) schema["anyOf"].push_back(null);
  return schema;
}

}  // namespace

Json SchemaWriter::Output(const Type& type) { return Of(type, Rules()); }

Json SchemaWriter::Input(const Type& type) { return SchemaWriter("").Of(type, Rules()); }

Json SchemaWriter::Definitions() const {
  Json all = Json::object();
  for (const auto& [name, defined] : structs_) all[name] = defined.second;
  return all;
}

Json SchemaWriter::Of(const Type& type, const Rules& rules) {
  const Rules none;
  Json schema = Json::object();
  switch (type.shape) {
    case Shape::kBoolean:
      return {{"type", "boolean"}};
    case Shape::kInteger:
    case Shape::kNumber:
      return OfNumber(type, rules);
    case Shape::kString:
      return OfString(rules);
    case Shape::kEnum:
      schema["type"] = "string";
      for (const auto& enumerator : type.enumerators) schema["enum"].push_back(enumerator.first);
      break;
    case Shape::kAny:
      break;
    case Shape::kOptional:
      return Of(type.item(), rules);
    case Shape::kNullable:
      return OrNull(Of(type.item(), rules));
    case Shape::kList:
      schema = Sized("array", "Items", rules);
      schema["items"] = Of(type.item(), rules.items ? *rules.items : none);
      break;
    case Shape::kMap:
      schema = Sized("object", "Properties", rules);
      schema["additionalProperties"] = Of(type.item(), rules.items ? *rules.items : none);
      if (rules.keys) schema["propertyNames"] = OfString(*rules.keys);
      break;
    case Shape::kVariant:
      for (const TypeGetter alternative : type.item_types) {
        schema["anyOf"].push_back(Of(alternative(), rules));
      }
      break;
    case Shape::kStruct:
      return prefix_.empty() ? OfStruct(type) : Refer(type);
  }
  return schema;
}

Json SchemaWriter::OfStruct(const Type& type) {
  const bool is_input = prefix_.empty();
  Json properties = Json::object();
  std::vector<std::string> required;
  for (const Property& property : type.properties) {
    const bool always_written = property.type().shape != Shape::kOptional;
    const bool needed =
        is_input ? type.Requires(property) : property.rules.required.value_or(always_written);
    Json schema = Of(property.type(), property.rules);
    if (needed) required.push_back(property.name);
    if (is_input && !needed) schema = OrNull(std::move(schema));
    if (!property.rules.about.empty()) schema["description"] = property.rules.about;
    properties[property.name] = std::move(schema);
  }
  Json schema{{"type", "object"}};
  if (!type.about.empty()) schema["description"] = type.about;
  if (!required.empty()) schema["required"] = required;
  schema["properties"] = std::move(properties);
  if (is_input) schema["additionalProperties"] = false;
  return schema;
}

Json SchemaWriter::Refer(const Type& type) {
  const auto [entry, is_new] = structs_.try_emplace(type.name, &type, Json());
  if (entry->second.first != &type) throw std::logic_error("two structs are called " + type.name);
  if (is_new) entry->second.second = OfStruct(type);
  return {{"$ref", prefix_ + type.name}};
}

}  // namespace blastcell::codec
