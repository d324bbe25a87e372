#pragma once
#include <string>
#include <string_view>

#include "base/expected.h"
#include "base/json_fwd.h"
#include "server/http/url.h"

// The part of JSON Schema that routes describe themselves with.
namespace blastcell::api {

// Reads schema text and spells out its shorthands: where a schema belongs, a string stands for a
// type ("integer"), a named schema ("Sandbox") or an array of either ("[Sandbox]"), and
// `properties` implies the type "object". Throws on text that is not JSON.
Json ParseSchema(std::string_view text);

// Checks $ref (within `named`), type, enum, minimum, maximum, minLength, maxLength, items,
// minItems, maxItems, properties, required, additionalProperties, propertyNames and maxProperties.
// A null optional member counts as absent. kBadInput names the place, below `where`.
Status Validate(const Json& value, const Json& schema, const Json& named, const std::string& where);

// The query parameters that `schema` knows, as values of the types that it expects.
Json TypedQuery(const http::Query& query, const Json& schema);

// The same schema, saying that its optional members may be null.
Json WithNullableMembers(Json schema);

}  // namespace blastcell::api
