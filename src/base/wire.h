#pragma once
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/expected.h"

// A small binary encoding for messages between our own programs: integers as base-128 varints,
// strings and vectors behind their length, and structs that list their members:
//
//   struct Point {
//     int x = 0, y = 0;
//     void Fields(auto& field) { field(x, y); }
//   };
//
// Decoding is safe on hostile bytes. A message may grow at its end: members that the sender
// lacked keep their defaults, and members that the receiver lacks are ignored.
namespace blastcell::wire {

inline constexpr uint64_t kMaxElements = 1 << 20;  // Of one vector.

template <typename T>
concept Number = std::integral<T> || std::is_enum_v<T>;

class Writer {
 public:
  void operator()(const auto&... values) { (Put(values), ...); }
  std::string bytes;

 private:
  void PutNumber(uint64_t value);
  void Put(const std::string& value);
  template <typename T>
  void Put(const std::vector<T>& values) {
    PutNumber(values.size());
    for (const T& value : values) Put(value);
  }
  template <typename T>
  void Put(const T& value) {
    if constexpr (Number<T>) {
      PutNumber(static_cast<uint64_t>(value));
    } else {
      Writer inner;
      const_cast<T&>(value).Fields(inner);
      Put(inner.bytes);
    }
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... values) { ((rest_.empty() ? void() : Get(values)), ...); }
  [[nodiscard]] bool ok() const { return ok_; }

 private:
  uint64_t GetNumber();
  std::string_view GetBytes();
  void Get(std::string& value) { value = GetBytes(); }
  template <typename T>
  void Get(std::vector<T>& values) {
    values.clear();
    uint64_t count = GetNumber();
    if (count > kMaxElements) ok_ = false;
    for (; count > 0 && ok_; --count) Get(values.emplace_back());
  }
  template <typename T>
  void Get(T& value) {
    if constexpr (Number<T>) {
      value = static_cast<T>(GetNumber());
    } else {
      Reader inner(GetBytes());
      value.Fields(inner);
      ok_ = ok_ && inner.ok_;
    }
  }
  std::string_view rest_;
  bool ok_ = true;
};

template <typename T>
std::string Encode(const T& message) {
  Writer writer;
  const_cast<T&>(message).Fields(writer);
  return std::move(writer.bytes);
}

template <typename T>
Expected<T> Decode(std::string_view bytes) {
  T message{};
  Reader reader(bytes);
  message.Fields(reader);
  if (!reader.ok()) return Fail(Fault::kLab, "a message is malformed");
  return message;
}

}  // namespace blastcell::wire
