#pragma once
#include <functional>
#include <memory>
#include <string>

#include "server/api/call.h"
#include "server/api/role.h"

namespace blastcell::api {

// A route and its part of the OpenAPI document. Schemas are JSON Schema text (server/api/schema.h
// lists the keywords); a bare word is the name of one given to Router::Define, and "[Word]" is an
// array of those. Requests are checked against `query` and `body` before the handler runs.
struct Route {
  std::string method;
  std::string path;  // "/v1/sandboxes/{id}/exec"
  Role role = Role::kAdmin;
  std::string summary;
  std::string query;          // The schema of an object whose members are the query parameters.
  std::string body;           // The schema of the JSON body, if there is one.
  bool upload = false;        // The body is raw bytes instead.
  bool takes_ticket = false;  // `?ticket=` may stand for the key (server/api/tickets.h).
  int status = 200;           // Of success.
  std::string reply;          // The schema of the JSON reply, if there is one.
  std::string media;          // The type of a reply that is not JSON.
};

using Handler = std::function<Status(Call&)>;

// Filled before the server starts, and thread-safe from then on. Faulty schema text throws.
class Router {
 public:
  Router();
  ~Router();
  void Define(const std::string& name, std::string_view schema);
  void Add(Route route, Handler handler);
  // Puts what `wrap` returns in the place of each handler.
  void Wrap(const std::function<Handler(const Route&, Handler)>& wrap);

  struct Entry;
  // The call's route, or null with `allowed` set to the methods that its path does have.
  const Entry* Match(Call& call, std::string& allowed) const;
  static const Route& RouteOf(const Entry& entry);
  Status Run(const Entry& entry, Call& call) const;
  [[nodiscard]] Json OpenApi() const;

 private:
  std::vector<std::unique_ptr<Entry>> entries_;
  std::unique_ptr<Json> schemas_;
};

}  // namespace blastcell::api
