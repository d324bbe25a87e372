#include "report/plain.h"

#include "base/text.h"
#include "codec/codec.h"

namespace blastcell::report {

std::vector<codec::Field> PartsOf(codec::View value) {
  const codec::Type& type = *value.type;
  std::vector<codec::Field> parts;
  parts.reserve(type.properties.size());
  for (const codec::Property& property : type.properties) {
    const void* member = static_cast<const char*>(value.value) + property.offset;
    parts.push_back({property.name, {&property.type(), member}});
  }
  if (type.visit == nullptr) return parts;
  const codec::Type& item = type.item_types[type.index != nullptr ? type.index(value.value) : 0]();
  type.visit(value.value, [&](std::string_view key, const void* held) {
    parts.push_back({key, {&item, held}});
  });
  return parts;
}

std::string Plain(codec::View value) {
  using Shape = codec::Type::Shape;
  const codec::Type& type = *value.type;
  switch (type.shape) {
    case Shape::kString:
      return *static_cast<const std::string*>(value.value);
    case Shape::kEnum:
      return type.WordFor(type.get(value.value));
    case Shape::kBoolean:
      return *static_cast<const bool*>(value.value) ? "yes" : "no";
    case Shape::kInteger:
    case Shape::kNumber:
    case Shape::kAny:
      return codec::Encode(value);
    default:
      break;
  }
  const bool has_names = type.shape == Shape::kStruct || type.shape == Shape::kMap;
  std::vector<std::string> texts;
  for (const auto& [name, part] : PartsOf(value)) {
    const std::string text = Plain(part);
    if (!text.empty()) texts.push_back(has_names ? Cat(name, ": ", text) : text);
  }
  return Join(texts, ", ");
}

}  // namespace blastcell::report
