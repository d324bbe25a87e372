#include "engine/templates/typed_document.h"

#include <stdexcept>

namespace blastcell::templates {
namespace {

// `value` as a T, or null if it is of another type.
template <typename T>
T* ValueAs(const codec::Type& type, void* value) {
  return &type == &codec::TypeOf<T>() ? static_cast<T*>(value) : nullptr;
}

void DecodeKey(Fields& fields, const Node& node, const codec::Property& property,
               const codec::Type& type, void* value) {
  using Shape = codec::Type::Shape;
  const std::string& key = property.name;
  if (type.shape == Shape::kOptional) {
    DecodeKey(fields, node, property, type.item(), type.add(value, "", 0));
  } else if (type.shape == Shape::kInteger) {
    type.set(value, fields.Integer(key, 0, static_cast<int64_t>(property.rules.minimum.value()),
                                   static_cast<int64_t>(property.rules.maximum.value())));
  } else if (auto* flag = ValueAs<bool>(type, value)) {
    *flag = fields.Flag(key, false);
  } else if (auto* line = ValueAs<Line>(type, value)) {
    *line = fields.Text(key);
  } else if (auto* lines = ValueAs<std::vector<Line>>(type, value)) {
    *lines = fields.Texts(key);
  } else if (auto* pairs = ValueAs<std::vector<Pair>>(type, value)) {
    for (const auto& [name, text] : fields.Pairs(key)) pairs->push_back({name, text});
  } else if (auto* either = ValueAs<std::variant<bool, Line>>(type, value)) {
    if (node.kind == Node::Kind::kFlag) {
      *either = node.number != 0;
    } else {
      *either = fields.Text(key);
    }
  } else if (auto* raw = ValueAs<Node>(type, value)) {
    *raw = node;
  } else {
    throw std::logic_error("a TOML file cannot hold the type of " + key);
  }
}

}  // namespace

Status DecodeTableInto(const Node& table, const codec::Type& type, void* value) {
  Fields fields(table);
  for (const codec::Property& property : type.properties) {
    if (const Node* node = fields.Find(property.name)) {
      DecodeKey(fields, *node, property, property.type(),
                static_cast<char*>(value) + property.offset);
    } else if (property.rules.required.value_or(false)) {
      fields.Refuse(table.where, Cat("`", property.name, "` is missing"));
    }
  }
  return fields.Finish();
}

}  // namespace blastcell::templates
