#pragma once
#include "base/json.h"
#include "codec/codec.h"

// As codec/codec.h, for code at an edge that holds parsed JSON.
namespace blastcell::codec {

Json ToJson(View value);
Status ReadInto(const Json& json, const Type& type, void* value, const std::string& where,
                Unknown unknown);

template <typename T>
Json ToJson(const T& value) {
  return ToJson(ViewOf(value));
}

template <typename T>
Expected<T> FromJson(const Json& json, const std::string& where,
                     Unknown unknown = Unknown::kRefuse) {
  T value = T();
  TRY(ReadInto(json, TypeOf<T>(), &value, where, unknown));
  return value;
}

}  // namespace blastcell::codec
