#include "server/api/openapi.h"

#include <algorithm>

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "server/api/schema.h"

namespace blastcell::api {
namespace {

Json Content(const std::string& type, Json schema) {
  Json content;
  content[type] = Json::object();
  if (!schema.is_null()) content[type]["schema"] = std::move(schema);
  return content;
}

Json Parameters(const Route& route) {
  Json all = Json::array();
  const auto add = [&](const std::string& name, const char* in, bool required, const Json& schema) {
    all.push_back({{"name", name}, {"in", in}, {"required", required}, {"schema", schema}});
  };
  for (const std::string& part : Split(route.path, '/')) {
    if (part.starts_with('{'))
      add(part.substr(1, part.size() - 2), "path", true, ParseSchema("string"));
  }
  const Json query = ParseSchema(route.query);
  const std::vector<std::string> required = Texts(query, "required");
  for (const auto& [name, schema] : Member(query, "properties").items()) {
    add(name, "query", std::ranges::count(required, name) > 0, schema);
  }
  return all;
}

Json Responses(const Route& route) {
  Json content = Json::object();
  if (!route.reply.empty()) content.update(Content("application/json", ParseSchema(route.reply)));
  if (!route.media.empty()) content.update(Content(route.media, Json()));
  Json responses;
  Json& success = responses[Cat(route.status)];
  success["description"] = route.status == 101 ? "A WebSocket" : "Success";
  if (!content.empty()) success["content"] = content;
  for (const auto& [range, meaning] : {std::pair("4XX", "Refused"), {"5XX", "The lab failed"}}) {
    responses[range] = {{"description", meaning},
                        {"content", Content("application/json", ParseSchema("Error"))}};
  }
  return responses;
}

Json Operation(const Route& route) {
  std::string id = Lower(route.method) + route.path;
  std::erase_if(id, [](char c) { return c == '{' || c == '}'; });
  std::ranges::replace(id, '/', '_');
  Json operation{{"operationId", id},
                 {"summary", route.summary},
                 {"x-role", NameOf(route.role)},
                 {"parameters", Parameters(route)},
                 {"responses", Responses(route)}};
  if (route.role == Role::kAnyone) operation["security"] = Json::array();
  if (route.upload) {
    const Json bytes{{"type", "string"}, {"format", "binary"}};
    operation["requestBody"]["content"] = Content("application/octet-stream", bytes);
  } else if (const Json body = ParseSchema(route.body); !body.is_null()) {
    operation["requestBody"] = {
        {"required", body.contains("required")},
        {"content", Content("application/json", WithNullableMembers(body))}};
  }
  return operation;
}

}  // namespace

Json OpenApiDocument(const std::vector<const Route*>& routes, const Json& schemas) {
  Json document = *ParseJson(R"({
    "openapi": "3.1.0",
    "info": {"title": "blastcell", "description": "Sandboxes, snapshots, templates and jobs."},
    "security": [{"key": []}],
    "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}})");
  document["info"]["version"] = Version();
  document["components"]["schemas"] = schemas;
  for (const Route* route : routes) {
    document["paths"][route->path][Lower(route->method)] = Operation(*route);
  }
  return document;
}

}  // namespace blastcell::api
