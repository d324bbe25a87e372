#include "jobs/stored_options.h"

#include <algorithm>

#include "codec/json.h"

namespace blastcell::jobs {
namespace {

Json MembersOf(const codec::Any& options) {
  Json members = ParseJson(options.json).value_or(Json());
  return members.is_object() ? std::move(members) : Json::object();
}

Json UsableMembersOf(const codec::Any& options, const codec::Type& type) {
  const std::shared_ptr<void> scratch = type.make();
  const Json members = MembersOf(options);
  Json usable = Json::object();
  for (const auto& [name, value] : members.items()) {
    const auto property = std::ranges::find(type.properties, name, &codec::Property::name);
    if (property == type.properties.end()) continue;
    void* place = static_cast<char*>(scratch.get()) + property->offset;
    if (value.is_null() ||
        codec::ReadInto(value, property->type(), place, name, codec::Unknown::kSkip)) {
      usable[name] = value;
    }
  }
  return usable;
}

}  // namespace

codec::Any UsableOptions(const codec::Any& options, const codec::Type& type) {
  return {Dump(UsableMembersOf(options, type))};
}

codec::Any WithChanges(const codec::Any& options, codec::View before, codec::View after) {
  Json members = UsableMembersOf(options, *before.type);
  const Json was = codec::ToJson(before);
  const Json is = codec::ToJson(after);
  for (const codec::Property& property : before.type->properties) {
    const Json& value = Member(is, property.name);
    if (value != Member(was, property.name)) members[property.name] = value;
  }
  return {Dump(members)};
}

codec::Any WithSortedMembers(const codec::Any& options) {
  return {Dump(Json(nlohmann::json(ParseJson(options.json).value_or(Json()))))};
}

bool EraseSecrets(codec::Any& options, const codec::Type& type) {
  Json members = MembersOf(options);
  bool had_some = false;
  for (const codec::Property& property : type.properties) {
    if (!property.rules.secret) continue;
    had_some = had_some || !Member(members, property.name).empty();
    members.erase(property.name);
  }
  options.json = Dump(members);
  return had_some;
}

}  // namespace blastcell::jobs
