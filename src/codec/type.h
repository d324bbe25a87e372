#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the codec knows of a C++ type at run time. codec/describe.h fills this in, so that the code
// that reads, writes and documents values is compiled once and not for every struct.
namespace blastcell::codec {

// What a member's value must be, beyond its type. These are checked on reading, and go into
// schemas.
struct Rules {
  Rules& About(std::string_view text);
  Rules& AtLeast(double least);
  Rules& AtMost(double most);
  Rules& Range(double least, double most);
  Rules& Size(size_t least, size_t most = SIZE_MAX);  // In characters, items or members.
  Rules& OneOf(std::vector<std::string_view> words);
  Rules& AnyCase();  // An enum's word may be in capitals.
  Rules& Sha256();
  Rules& Required();   // Although its struct has defaults.
  Rules& Defaulted();  // May be absent, although its struct has no defaults.
  Rules& Secret();     // Only the owner of the value may see it.
  Rules& Items();      // The rules for each item of a list, or each value of a map.
  Rules& Keys();

  std::string_view about;
  std::optional<double> minimum;
  std::optional<double> maximum;
  size_t min_size = 0;
  size_t max_size = SIZE_MAX;
  std::vector<std::string_view> choices;
  bool any_case = false;
  bool is_sha256 = false;
  std::optional<bool> required;
  bool secret = false;
  std::shared_ptr<Rules> items;
  std::shared_ptr<Rules> keys;
};

struct Type;
using TypeGetter = const Type& (*)();  // Lazy, since a struct may hold its own kind.

struct Property {
  std::string name;
  size_t offset = 0;
  TypeGetter type = nullptr;
  Rules rules;
};

struct Type {
  enum class Shape {
    kBoolean,
    kInteger,
    kNumber,
    kString,
    kEnum,
    kAny,
    kOptional,
    kNullable,
    kList,
    kMap,
    kVariant,
    kStruct
  };
  using Visitor = std::function<void(std::string_view key, const void* item)>;

  Shape shape = Shape::kAny;
  std::string name;  // Of a struct or an enum, in schemas and in generated code.
  std::string_view about;

  // Integers and enums.
  int64_t (*get)(const void* value) = nullptr;
  void (*set)(void* value, int64_t number) = nullptr;
  int64_t lowest = 0;
  uint64_t highest = 0;
  std::vector<std::pair<std::string, int64_t>> enumerators;

  // All that holds other values. A variant has one item type for each alternative.
  std::vector<TypeGetter> item_types;
  size_t (*index)(const void* value) = nullptr;
  void (*visit)(const void* value, const Visitor& visitor) = nullptr;
  void (*clear)(void* value) = nullptr;
  void* (*add)(void* value, std::string_view key, size_t alternative) = nullptr;

  // Structs.
  std::vector<Property> properties;
  bool has_defaults = false;
  std::shared_ptr<void> (*make)() = nullptr;

  void AddEnumerator(std::string_view identifier, int64_t number);
  void AddProperty(std::string_view identifier, size_t offset, TypeGetter type);
  void NameAfter(const std::type_info& cpp_type);
  [[nodiscard]] size_t IndexAt(size_t offset) const;  // Among the properties.
  [[nodiscard]] bool Requires(const Property& property) const;
  [[nodiscard]] const std::string& WordFor(int64_t number) const;
  [[nodiscard]] const Type& item() const { return item_types.front()(); }
};

// A value of any described type, which it does not own.
struct View {
  const Type* type = nullptr;
  const void* value = nullptr;
};

// A struct's member, under its public name.
struct Field {
  std::string_view name;
  View view;
};

}  // namespace blastcell::codec
