#include "server/api/openapi.h"

#include <algorithm>
#include <stdexcept>

#include "base/install.h"
#include "base/text.h"
#include "codec/schema.h"

namespace blastcell::api {
namespace {

constexpr char kComponentPrefix[] = "#/components/schemas/";

class Components {
 public:
  // All that is written comes first, since it has the first claim to a name.
  Components(const std::vector<const Route*>& routes, const std::vector<JobTypes>& jobs) {
    Written(codec::TypeOf<Refusal>());
    Written(codec::TypeOf<Line>());
    for (const Route* route : routes) {
      if (route->reply_type != nullptr) Written(route->reply_type());
      for (const EventType& event : route->events) Written(event.payload());
      for (const codec::TypeGetter message : route->sends) Written(message());
    }
    for (const JobTypes& job : jobs) {
      if (job.report != nullptr) Written(job.report());
    }
    written_ = writer_.Definitions();
  }

  Json Written(const codec::Type& type) { return writer_.Output(type); }

  Json Read(const codec::Type& type, codec::Unknown unknown = codec::Unknown::kRefuse) {
    const std::string name = type.name + (written_.contains(type.name) ? "Input" : "");
    Json schema = codec::SchemaWriter::Input(type);
    if (unknown == codec::Unknown::kSkip) schema.erase("additionalProperties");
    if (read_.contains(name) && read_[name] != schema) {
      throw std::logic_error("two structs are called " + name);
    }
    read_[name] = std::move(schema);
    return {{"$ref", kComponentPrefix + name}};
  }

  [[nodiscard]] Json All() const {
    Json all = written_;
    all.update(read_);
    return all;
  }

 private:
  codec::SchemaWriter writer_{kComponentPrefix};
  Json written_;
  Json read_ = Json::object();
};

Json Content(const std::string& type, Json schema) {
  Json content;
  content[type] = Json::object();
  if (!schema.is_null()) content[type]["schema"] = std::move(schema);
  return content;
}

// A body's optional member may be null, which a query has no way to say.
Json WithoutNull(Json schema) {
  if (!schema.contains("anyOf")) return schema;
  Json plain = schema["anyOf"][0];
  schema.erase("anyOf");
  plain.update(schema);
  return plain;
}

Json Parameters(const Route& route) {
  Json all = Json::array();
  const auto add = [&](const std::string& name, const char* in, bool required, const Json& schema) {
    all.push_back({{"name", name}, {"in", in}, {"required", required}, {"schema", schema}});
  };
  for (const std::string& part : Split(route.path, '/')) {
    if (part.starts_with('{')) {
      add(part.substr(1, part.size() - 2), "path", true, {{"type", "string"}});
    }
  }
  if (route.query_type == nullptr) return all;
  const codec::Type& type = route.query_type();
  const Json schema = codec::SchemaWriter::Input(type);
  for (const codec::Property& property : type.properties) {
    add(property.name, "query", type.Requires(property),
        WithoutNull(schema["properties"][property.name]));
  }
  return all;
}

Json Responses(const Route& route, Components& components) {
  Json content = Json::object();
  if (route.reply_type != nullptr) {
    content.update(Content("application/json", components.Written(route.reply_type())));
  }
  if (!route.media.empty()) content.update(Content(route.media, Json()));
  Json responses;
  Json& success = responses[Cat(route.status)];
  success["description"] = route.status == 101 ? "A WebSocket" : "Success";
  if (!content.empty()) success["content"] = content;
  const Json refusal = Content("application/json", components.Written(codec::TypeOf<Refusal>()));
  for (const auto& [range, meaning] : {std::pair("4XX", "Refused"), {"5XX", "The lab failed"}}) {
    responses[range] = {{"description", meaning}, {"content", refusal}};
  }
  return responses;
}

Json RequestBody(const Route& route, Components& components) {
  const codec::Type& type = route.body_type();
  const bool required = std::ranges::any_of(
      type.properties, [&](const codec::Property& member) { return type.Requires(member); });
  return {{"required", required},
          {"content", Content("application/json", components.Read(type, route.unknown_members))}};
}

Json Operation(const Route& route, Components& components) {
  std::string id = Lower(route.method) + route.path;
  std::erase_if(id, [](char c) { return c == '{' || c == '}'; });
  std::ranges::replace(id, '/', '_');
  Json operation{{"operationId", id},
                 {"summary", route.summary},
                 {"x-role", NameOf(route.role)},
                 {"parameters", Parameters(route)},
                 {"responses", Responses(route, components)}};
  if (route.role == Role::kAnyone) operation["security"] = Json::array();
  if (route.upload) {
    const Json bytes{{"type", "string"}, {"format", "binary"}};
    operation["requestBody"]["content"] = Content(kOctetStream, bytes);
  }
  if (route.body_type != nullptr) operation["requestBody"] = RequestBody(route, components);
  for (const EventType& event : route.events) {
    operation["x-events"][std::string(event.name)] = components.Written(event.payload());
  }
  for (const codec::TypeGetter message : route.receives) {
    operation["x-receives"].push_back(components.Read(message()));
  }
  for (const codec::TypeGetter message : route.sends) {
    operation["x-sends"].push_back(components.Written(message()));
  }
  return operation;
}

}  // namespace

std::string OpenApiDocument(const std::vector<const Route*>& routes,
                            const std::vector<JobTypes>& jobs, int indent) {
  Json document = *ParseJson(R"({
    "openapi": "3.1.0",
    "info": {"title": "blastcell", "description": "Sandboxes, snapshots, templates and jobs."},
    "security": [{"key": []}],
    "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}})");
  document["info"]["version"] = Version();
  Components components(routes, jobs);
  for (const Route* route : routes) {
    document["paths"][route->path][Lower(route->method)] = Operation(*route, components);
  }
  for (const JobTypes& job : jobs) {
    document["x-jobs"][job.kind] = {
        {"options", components.Read(job.options())},
        {"report", job.report != nullptr ? components.Written(job.report()) : Json::object()}};
  }
  document["components"]["schemas"] = components.All();
  return Dump(document, indent);
}

}  // namespace blastcell::api
