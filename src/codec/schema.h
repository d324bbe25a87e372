#pragma once
#include <map>
#include <string>

#include "codec/json.h"

namespace blastcell::codec {

// Writes JSON Schemas (draft 2020-12) for described types.
class SchemaWriter {
 public:
  // A struct is referred to as `prefix` and its name, such as "#/$defs/Traffic".
  explicit SchemaWriter(std::string prefix) : prefix_(std::move(prefix)) {}

  // What Encode writes. Its objects may have more members, since later releases add some.
  Json Output(const Type& type);
  // What Decode accepts. It refers to nothing, so the type must not hold its own kind.
  static Json Input(const Type& type);

  // Every struct that Output has referred to, by name. Two of the same name are a logic_error.
  [[nodiscard]] Json Definitions() const;

 private:
  Json Of(const Type& type, const Rules& rules);
  Json OfStruct(const Type& type);
  Json Refer(const Type& type);

  std::string prefix_;  // Empty for an input.
  std::map<std::string, std::pair<const Type*, Json>> structs_;
};

}  // namespace blastcell::codec
