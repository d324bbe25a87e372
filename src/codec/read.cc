#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/text.h"
#include "codec/json.h"

namespace blastcell::codec {
namespace {

using Shape = Type::Shape;

// Where a value is in the whole. It becomes text only for an error.
struct Place {
  const Place* parent = nullptr;
  std::string_view key;
  std::optional<size_t> index;

  [[nodiscard]] std::string Spell() const {
    if (parent == nullptr) return std::string(key);
    if (index) return Cat(parent->Spell(), "[", *index, "]");
    return Cat(parent->Spell(), ".", Printable(key.substr(0, 100)));
  }
};

Failure Must(const Place& place, const std::string& what) {
  return Fail(Fault::kBadInput, place.Spell(), " must ", what);
}

const Rules& OrNone(const std::shared_ptr<Rules>& rules) {
  static const Rules* const none = new Rules();
  return rules ? *rules : *none;
}

std::string Spell(double number) {
  return number == std::trunc(number) ? Cat(static_cast<int64_t>(number)) : Dump(number);
}

std::string Choices(const std::vector<std::string>& words) {
  return Cat(words.size() == 1 ? "be " : "be one of ", Join(words, ", "));
}

std::string NameOf(const Type& type) {
  switch (type.shape) {
    case Shape::kBoolean:
      return "true or false";
    case Shape::kInteger:
      return "a whole number";
    case Shape::kNumber:
      return "a number";
    case Shape::kString:
    case Shape::kEnum:
      return "a text";
    case Shape::kList:
      return "a list";
    default:
      return "an object";
  }
}

bool HasShape(const Json& json, Shape shape) {
  switch (shape) {
    case Shape::kBoolean:
      return json.is_boolean();
    case Shape::kInteger:
      return json.is_number() && json.get<double>() == std::trunc(json.get<double>());
    case Shape::kNumber:
      return json.is_number();
    case Shape::kString:
    case Shape::kEnum:
      return json.is_string();
    case Shape::kList:
      return json.is_array();
    case Shape::kMap:
    case Shape::kStruct:
      return json.is_object();
    default:
      return true;
  }
}

Status CheckRange(double number, const Rules& rules, const Place& place) {
  if (number >= rules.minimum.value_or(number) && number <= rules.maximum.value_or(number))
    return {};
  if (!rules.maximum) return Must(place, "be at least " + Spell(rules.minimum.value_or(0)));
  if (!rules.minimum) return Must(place, "be at most " + Spell(*rules.maximum));
  return Must(place, Cat("be from ", Spell(*rules.minimum), " to ", Spell(*rules.maximum)));
}

Status CheckSize(size_t size, std::string_view unit, const Rules& rules, const Place& place) {
  const auto count = [&](size_t limit) { return Cat(limit, " ", unit, limit == 1 ? "" : "s"); };
  if (size < rules.min_size) return Must(place, "have at least " + count(rules.min_size));
  if (size > rules.max_size) return Must(place, "have at most " + count(rules.max_size));
  return {};
}

Status CheckText(const std::string& text, const Rules& rules, const Place& place) {
  if (!rules.choices.empty() && std::ranges::count(rules.choices, text) == 0) {
    return Must(place, Choices({rules.choices.begin(), rules.choices.end()}));
  }
  if (rules.is_sha256 && !IsSha256(text)) return Must(place, "be a SHA-256 in lower-case hex");
  if (rules.min_size == 0 && text.size() <= rules.max_size) return {};
  const auto begins_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return CheckSize(std::ranges::count_if(text, begins_character), "character", rules, place);
}

Status ReadInteger(const Json& json, const Type& type, void* value, const Place& place) {
  // Wide enough to hold every 64-bit integer exactly.
  const long double number = json.is_number_float() ? json.get<long double>()
                             : json.is_number_unsigned()
                                 ? static_cast<long double>(json.get<uint64_t>())
                                 : json.get<int64_t>();
  if (number < type.lowest) return Must(place, Cat("be at least ", type.lowest));
  if (number > type.highest) return Must(place, Cat("be at most ", type.highest));
  type.set(value, number < 0 ? static_cast<int64_t>(number)
                             : static_cast<int64_t>(static_cast<uint64_t>(number)));
  return {};
}

Status ReadEnum(const std::string& text, const Type& type, void* value, const Place& place) {
  std::vector<std::string> words;
  for (const auto& [word, number] : type.enumerators) {
    if (word == text) {
      type.set(value, number);
      return {};
    }
    words.push_back(word);
  }
  return Must(place, Choices(words));
}

class Reader {
 public:
  explicit Reader(Unknown unknown) : unknown_(unknown) {}

  Status Read(const Json& json, const Type& type, const Rules& rules, void* value,
              const Place& place) const {
    if (!HasShape(json, type.shape)) return Must(place, "be " + NameOf(type));
    switch (type.shape) {
      case Shape::kBoolean:
        *static_cast<bool*>(value) = json.get<bool>();
        return {};
      case Shape::kInteger:
        TRY(CheckRange(json.get<double>(), rules, place));
        return ReadInteger(json, type, value, place);
      case Shape::kNumber:
        return CheckRange(*static_cast<double*>(value) = json.get<double>(), rules, place);
      case Shape::kString:
        return CheckText(*static_cast<std::string*>(value) = json.get<std::string>(), rules, place);
      case Shape::kEnum: {
        const auto& word = json.get_ref<const std::string&>();
        return ReadEnum(rules.any_case ? Lower(word) : word, type, value, place);
      }
      case Shape::kAny:
        static_cast<Any*>(value)->json = Dump(json);
        return {};
      case Shape::kOptional:
      case Shape::kNullable:
        type.clear(value);
        if (json.is_null() && type.item().shape != Shape::kNullable) return {};
        return Read(json, type.item(), rules, type.add(value, "", 0), place);
      case Shape::kList:
        return ReadList(json, type, rules, value, place);
      case Shape::kMap:
        return ReadMap(json, type, rules, value, place);
      case Shape::kVariant:
        return ReadVariant(json, type, rules, value, place);
      case Shape::kStruct:
        return ReadStruct(json, type, value, place);
    }
    return {};
  }

 private:
  Status ReadList(const Json& json, const Type& type, const Rules& rules, void* value,
                  const Place& place) const {
    TRY(CheckSize(json.size(), "item", rules, place));
    type.clear(value);
    for (size_t at = 0; at < json.size(); ++at) {
      TRY(Read(json[at], type.item(), OrNone(rules.items), type.add(value, "", 0),
               {&place, "", at}));
    }
    return {};
  }

  Status ReadMap(const Json& json, const Type& type, const Rules& rules, void* value,
                 const Place& place) const {
    TRY(CheckSize(json.size(), "member", rules, place));
    type.clear(value);
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
      const Place below{&place, key};
      if (const Status named = CheckText(key, OrNone(rules.keys), below); !named) {
        return Fail(Fault::kBadInput, "the name of ", named.error().message);
      }
      TRY(Read(item, type.item(), OrNone(rules.items), type.add(value, key, 0), below));
    }
    return {};
  }

  Status ReadVariant(const Json& json, const Type& type, const Rules& rules, void* value,
                     const Place& place) const {
    std::vector<std::string> names;
    std::optional<Error> nearest;
    for (size_t at = 0; at < type.item_types.size(); ++at) {
      const Type& alternative = type.item_types[at]();
      names.push_back(NameOf(alternative));
      if (!HasShape(json, alternative.shape)) continue;
      const Status read = Read(json, alternative, rules, type.add(value, "", at), place);
      if (read) return {};
      if (!nearest) nearest = read.error();
    }
    return nearest ? Failure(*nearest) : Must(place, "be " + Join(names, " or "));
  }

  Status ReadStruct(const Json& json, const Type& type, void* value, const Place& place) const {
    std::vector<bool> given(type.properties.size());
    for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) {
      const Place below{&place, key};
      const auto property = std::ranges::find(type.properties, key, &Property::name);
      if (property == type.properties.end()) {
        if (unknown_ == Unknown::kSkip) continue;
        return NoSuchMember(type, below);
      }
      const Type& its_type = property->type();
      const bool has_default = type.has_defaults || property->rules.required.has_value();
      if (member.is_null() && has_default && !TakesNull(its_type)) continue;
      TRY(Read(member, its_type, property->rules, static_cast<char*>(value) + property->offset,
               below));
      given[property - type.properties.begin()] = true;
    }
    for (size_t at = 0; at < given.size(); ++at) {
      if (given[at] || !type.Requires(type.properties[at])) continue;
      return Fail(Fault::kBadInput, place.Spell(), " needs '", type.properties[at].name, "'");
    }
    return {};
  }

  static bool TakesNull(const Type& type) {
    return type.shape == Shape::kNullable ||
           (type.shape == Shape::kOptional && TakesNull(type.item()));
  }

  static Failure NoSuchMember(const Type& type, const Place& place) {
    std::vector<std::string> names;
    names.reserve(type.properties.size());
    for (const Property& property : type.properties) names.push_back(property.name);
    return Fail(Fault::kBadInput, place.Spell(), " is unknown; ",
                names.empty() ? "there are no members" : "the members are ", Join(names, ", "));
  }

  Unknown unknown_;
};

}  // namespace

Status ReadInto(const Json& json, const Type& type, void* value, const std::string& where,
                Unknown unknown) {
  return Reader(unknown).Read(json, type, Rules(), value, {nullptr, where});
}

Status DecodeInto(std::string_view text, const Type& type, void* value, const std::string& where,
                  Unknown unknown) {
  const Expected<Json> json = ParseJson(text);
  if (!json) return Within(where, json.error());
  return ReadInto(*json, type, value, where, unknown);
}

}  // namespace blastcell::codec
