#pragma once
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/expected.h"
#include "base/json_fwd.h"

namespace blastcell {

inline constexpr int kMaxJsonDepth = 64;

// Use these in place of Json::parse and dump: they never throw, and are compiled once.
Expected<Json> ParseJson(std::string_view text);       // kBadInput, also past kMaxJsonDepth.
std::string Dump(const Json& value, int indent = -1);  // Invalid UTF-8 becomes U+FFFD.

// Lenient look-ups: a missing member, or one of another type, gives null or the fallback.
const Json& Member(const Json& object, std::string_view key);
std::string Text(const Json& object, std::string_view key, std::string_view fallback = "");
int64_t Integer(const Json& object, std::string_view key, int64_t fallback = 0);
double Real(const Json& object, std::string_view key, double fallback = 0);
bool Flag(const Json& object, std::string_view key, bool fallback = false);
std::vector<std::string> Texts(const Json& object, std::string_view key);

}  // namespace blastcell
