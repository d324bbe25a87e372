#pragma once
#include "base/expected.h"
#include "codec/describe.h"

// Reads and writes described values as JSON text. codec/json.h does the same for parsed JSON.
namespace blastcell::codec {

// What to do with a member that the struct lacks. Skip it only in a format that is not ours.
enum class Unknown { kRefuse, kSkip };

std::string Encode(View value, int indent = -1);
Status DecodeInto(std::string_view text, const Type& type, void* value, const std::string& where,
                  Unknown unknown);

template <typename T>
std::string Encode(const T& value, int indent = -1) {
  return Encode(ViewOf(value), indent);
}

// kBadInput names the first mistake by its place below `where`, as in "options.args[2]".
template <typename T>
Expected<T> Decode(std::string_view text, const std::string& where,
                   Unknown unknown = Unknown::kRefuse) {
  T value = T();
  TRY(DecodeInto(text, TypeOf<T>(), &value, where, unknown));
  return value;
}

template <typename T>
Any AsAny(const T& value) {
  return {Encode(value)};
}

bool IsNull(View value);  // Whether it is written as null, or left out.

}  // namespace blastcell::codec
