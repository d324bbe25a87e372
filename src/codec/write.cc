#include "codec/json.h"

namespace blastcell::codec {
namespace {

using Shape = Type::Shape;

bool IsLeftOut(View value) {
  if (value.type->shape != Shape::kOptional) return false;
  bool empty = true;
  value.type->visit(value.value, [&](std::string_view, const void*) { empty = false; });
  return empty;
}

Json StructToJson(const Type& type, const void* value) {
  Json json = Json::object();
  auto& members = json.get_ref<Json::object_t&>();
  members.reserve(type.properties.size());  // Growing would copy every member.
  for (const Property& property : type.properties) {
    const View member{&property.type(), static_cast<const char*>(value) + property.offset};
    if (!IsLeftOut(member)) members.emplace_back(property.name, ToJson(member));
  }
  return json;
}

Json HolderToJson(const Type& type, const void* value) {
  const Type& item_type = type.item_types[type.index != nullptr ? type.index(value) : 0]();
  Json json;
  if (type.shape == Shape::kList) json = Json::array();
  if (type.shape == Shape::kMap) json = Json::object();
  type.visit(value, [&](std::string_view key, const void* item) {
    Json written = ToJson(View{&item_type, item});
    if (type.shape == Shape::kList) {
      json.push_back(std::move(written));
    } else if (type.shape == Shape::kMap) {
      json.get_ref<Json::object_t&>().emplace_back(key, std::move(written));
    } else {
      json = std::move(written);
    }
  });
  return json;
}

}  // namespace

Json ToJson(View value) {
  const Type& type = *value.type;
  switch (type.shape) {
    case Shape::kBoolean:
      return *static_cast<const bool*>(value.value);
    case Shape::kInteger:
      if (type.lowest == 0) return static_cast<uint64_t>(type.get(value.value));
      return type.get(value.value);
    case Shape::kNumber:
      return *static_cast<const double*>(value.value);
    case Shape::kString:
      return *static_cast<const std::string*>(value.value);
    case Shape::kEnum:
      return type.WordFor(type.get(value.value));
    case Shape::kAny:
      return Json::parse(static_cast<const Any*>(value.value)->json);
    case Shape::kStruct:
      return StructToJson(type, value.value);
    default:
      return HolderToJson(type, value.value);
  }
}

std::string Encode(View value, int indent) { return Dump(ToJson(value), indent); }

bool IsNull(View value) { return ToJson(value).is_null(); }

}  // namespace blastcell::codec
