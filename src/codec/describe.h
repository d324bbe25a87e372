#pragma once
#include <boost/describe/bases.hpp>
#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/describe/members.hpp>
#include <limits>
#include <map>
#include <variant>

#include "codec/type.h"

// Structs and enums are described once, beside their definition. Their JSON, their schema and their
// types in the SDK and the console all follow from that.
//
//   enum class Colour { kRed, kLightBlue };                  // "red", "light_blue"
//   BOOST_DESCRIBE_ENUM(Colour, kRed, kLightBlue)
//
//   struct Box {
//     Colour colour = Colour::kRed;
//     int size = 1;
//     std::optional<std::string> template_;                  // "template", left out if empty
//     codec::Nullable<int> weight;                           // null if empty
//
//     static void Annotate(codec::Notes<Box>& notes) {       // If there is more to say.
//       notes.HasDefaults();
//       notes(&Box::size).Range(1, 10).About("In litres.");
//     }
//   };
//   BOOST_DESCRIBE_STRUCT(Box, (), (colour, size, template_, weight))
//
// A member is a bool, an integer, a double, a string, a described struct or enum, a std::vector,
// a std::map by string, a std::optional, a std::variant (read as the first alternative that fits),
// or one of the types below. The members of a base come first, as if they were the struct's own.
namespace blastcell::codec {

template <typename T>
struct Nullable : std::optional<T> {
  using std::optional<T>::optional;
  Nullable(std::optional<T> value) : std::optional<T>(std::move(value)) {}
  bool operator==(const Nullable&) const = default;
  bool operator==(const T& other) const { return this->has_value() && **this == other; }
};

// As std::optional, for a struct that holds one of its own kind.
template <typename T>
class Boxed {
 public:
  using value_type = T;
  explicit operator bool() const { return !one_.empty(); }
  T& operator*() { return one_.front(); }
  const T& operator*() const { return one_.front(); }
  T* operator->() { return one_.data(); }
  const T* operator->() const { return one_.data(); }
  T& emplace(T value = T()) {
    one_.clear();
    return one_.emplace_back(std::move(value));
  }
  void reset() { one_.clear(); }

 private:
  std::vector<T> one_;
};

// A value whose type is not known here, such as the options in a job's record.
struct Any {
  std::string json = "null";
  bool operator==(const Any&) const = default;
};

template <typename T>
const Type& TypeOf();

namespace detail {

inline size_t Distance(const void* object, const void* member) {
  return static_cast<const char*>(member) - static_cast<const char*>(object);
}

}  // namespace detail

// What a struct's Annotate is given. A base's Annotate is called for its members too.
template <typename T>
class Notes {
 public:
  Notes(Type& type, const void* whole, const T& part) : type_(type), whole_(whole), part_(part) {}

  template <typename Value, typename Owner>
  Rules& operator()(Value Owner::*member) {
    return type_.properties[type_.IndexAt(detail::Distance(whole_, &(part_.*member)))].rules;
  }
  void Name(std::string_view name) { type_.name = name; }
  void About(std::string_view text) { type_.about = text; }
  // On reading, a member that is absent or null keeps its initial value.
  void HasDefaults() { type_.has_defaults = true; }

 private:
  Type& type_;
  const void* whole_;
  const T& part_;
};

namespace detail {

using Shape = Type::Shape;

template <typename T, template <typename...> class Template>
inline constexpr bool kIs = false;
template <typename... Arguments, template <typename...> class Template>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

struct Anything {
  template <typename T>
  operator T() const;
};

// Whether T has more bases and members than `Places`.
template <typename T, size_t... Places>
constexpr bool HasMoreThan(std::index_sequence<Places...> /*unused*/) {
  return requires { T{(void(Places), Anything())..., {}}; };
}

template <typename T>
void AddProperties(Type& type, const void* whole, const T& part);

template <typename T, template <typename...> class List, typename... Bases, typename... Members>
void AddProperties(Type& type, const void* whole, const T& part, List<Bases...> /*unused*/,
                   List<Members...> /*unused*/) {
  static_assert(!HasMoreThan<T>(std::index_sequence_for<Bases..., Members...>()),
                "BOOST_DESCRIBE_STRUCT must list every base and every member");
  (AddProperties<typename Bases::type>(type, whole, part), ...);
  (type.AddProperty(Members::name, Distance(whole, &(part.*Members::pointer)),
                    &TypeOf<std::remove_cvref_t<decltype(part.*Members::pointer)>>),
   ...);
  type.name.clear();
  type.about = {};
  type.NameAfter(typeid(T));
  if constexpr (requires(Notes<T>& notes) { T::Annotate(notes); }) {
    Notes<T> notes(type, whole, part);
    T::Annotate(notes);
  }
}

template <typename T>
void AddProperties(Type& type, const void* whole, const T& part) {
  using namespace boost::describe;
  AddProperties(type, whole, part, describe_bases<T, mod_any_access>(),
                describe_members<T, mod_any_access>());
}

template <typename T, template <typename...> class List, typename... Enumerators>
void AddEnumerators(Type& type, List<Enumerators...> /*unused*/) {
  (type.AddEnumerator(Enumerators::name, static_cast<int64_t>(Enumerators::value)), ...);
  type.NameAfter(typeid(T));
}

template <typename... Alternatives>
void DescribeVariant(Type& type, std::variant<Alternatives...>* /*unused*/) {
  using T = std::variant<Alternatives...>;
  type.item_types = {&TypeOf<Alternatives>...};
  type.index = [](const void* value) { return static_cast<const T*>(value)->index(); };
  type.visit = [](const void* value, const Type::Visitor& visitor) {
    std::visit([&](const auto& item) { visitor("", &item); }, *static_cast<const T*>(value));
  };
  type.add = [](void* value, std::string_view, size_t alternative) {
    void* item = nullptr;
    size_t at = 0;
    T& variant = *static_cast<T*>(value);
    ((at++ == alternative ? item = &variant.template emplace<Alternatives>() : item), ...);
    return item;
  };
}

template <typename T>
void DescribeHolder(Type& type) {
  if constexpr (kIs<T, std::map>) {
    type.item_types = {&TypeOf<typename T::mapped_type>};
  } else {
    type.item_types = {&TypeOf<typename T::value_type>};
  }
  type.clear = [](void* value) { *static_cast<T*>(value) = T(); };
  type.visit = [](const void* value, const Type::Visitor& visitor) {
    const T& holder = *static_cast<const T*>(value);
    if constexpr (kIs<T, std::map>) {
      for (const auto& [key, item] : holder) visitor(key, &item);
    } else if constexpr (kIs<T, std::vector>) {
      for (const auto& item : holder) visitor("", &item);
    } else if (holder) {
      visitor("", &*holder);
    }
  };
  type.add = [](void* value, [[maybe_unused]] std::string_view key, size_t) -> void* {
    T& holder = *static_cast<T*>(value);
    if constexpr (kIs<T, std::map>) {
      return &holder[std::string(key)];
    } else if constexpr (kIs<T, std::vector>) {
      return &holder.emplace_back();
    } else {
      return &holder.emplace(typename T::value_type());
    }
  };
}

template <typename T>
constexpr Shape ShapeOf() {
  if (std::is_same_v<T, bool>) return Shape::kBoolean;
  if (std::is_integral_v<T>) return Shape::kInteger;
  if (std::is_same_v<T, double>) return Shape::kNumber;
  if (std::is_same_v<T, std::string>) return Shape::kString;
  if (std::is_enum_v<T>) return Shape::kEnum;
  if (std::is_same_v<T, Any>) return Shape::kAny;
  if (kIs<T, std::optional> || kIs<T, Boxed>) return Shape::kOptional;
  if (kIs<T, Nullable>) return Shape::kNullable;
  if (kIs<T, std::vector>) return Shape::kList;
  if (kIs<T, std::map>) return Shape::kMap;
  return kIs<T, std::variant> ? Shape::kVariant : Shape::kStruct;
}

template <typename T>
Type Describe() {
  constexpr Shape kShape = ShapeOf<T>();
  Type type;
  type.shape = kShape;
  if constexpr (kShape == Shape::kInteger || kShape == Shape::kEnum) {
    type.get = [](const void* value) {
      return static_cast<int64_t>(*static_cast<const T*>(value));
    };
    type.set = [](void* value, int64_t number) {
      *static_cast<T*>(value) = static_cast<T>(number);
    };
  }
  if constexpr (kShape == Shape::kInteger) {
    type.lowest = std::numeric_limits<T>::min();
    type.highest = std::numeric_limits<T>::max();
  } else if constexpr (kShape == Shape::kEnum) {
    AddEnumerators<T>(type, boost::describe::describe_enumerators<T>());
  } else if constexpr (kShape == Shape::kVariant) {
    DescribeVariant(type, static_cast<T*>(nullptr));
  } else if constexpr (kShape == Shape::kStruct) {
    const T sample = T();
    AddProperties(type, &sample, sample);
    type.make = [] {
      return std::shared_ptr<void>(
          static_cast<void*>(new T()), +[](void* made) { delete static_cast<T*>(made); });
    };
  } else if constexpr (kShape >= Shape::kOptional) {
    DescribeHolder<T>(type);
  }
  return type;
}

}  // namespace detail

// A large struct that many files encode should be compiled once: declare
// `extern template const codec::Type& codec::TypeOf<T>();` in its header, and define it in one
// file.
template <typename T>
const Type& TypeOf() {
  static const Type* const type = new Type(detail::Describe<T>());  // Threads may outlive main.
  return *type;
}

template <typename T>
View ViewOf(const T& value) {
  return {&TypeOf<T>(), &value};
}

template <typename T, typename... Members>
std::vector<Field> FieldsOf(const T& object, Members... members) {
  const Type& type = TypeOf<T>();
  return {Field{type.properties[type.IndexAt(detail::Distance(&object, &(object.*members)))].name,
                ViewOf(object.*members)}...};
}

template <typename Enum>
  requires std::is_enum_v<Enum>
const std::string& WordFor(Enum value) {
  return TypeOf<Enum>().WordFor(static_cast<int64_t>(value));
}

template <typename Enum>
  requires std::is_enum_v<Enum>
std::optional<Enum> FromWord(std::string_view word) {
  for (const auto& [its_word, number] : TypeOf<Enum>().enumerators) {
    if (its_word == word) return static_cast<Enum>(number);
  }
  return std::nullopt;
}

}  // namespace blastcell::codec
