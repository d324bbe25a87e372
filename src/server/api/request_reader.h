#pragma once
#include "codec/codec.h"
#include "server/http/url.h"

// Reads the parts of a request into described structs. A mistake is kBadInput, and names its place.
namespace blastcell::api {

inline constexpr size_t kMaxJsonMembers = 20'000;  // Parsing an object takes quadratic time.
inline constexpr size_t kMaxJsonValues = 200'000;  // Three bytes of text can take fifty of memory.

// A parameter that the struct lacks is ignored, and one that is a list may be repeated.
Status ReadQuery(const http::Query& query, const codec::Type& type, void* value);
// An empty body reads as {}.
Status ReadBody(std::string_view text, const codec::Type& type, void* value,
                codec::Unknown unknown);

}  // namespace blastcell::api
