#pragma once
#include <string>
#include <vector>

#include "codec/codec.h"
#include "server/api/role.h"
#include "server/client/messages.h"

namespace blastcell::api {

// A route and its part of the OpenAPI document.
struct Route {
  std::string method;
  // Such as "/v1/sandboxes/{id}/exec". A caller may leave out a slash at its end.
  std::string path;
  Role role = Role::kAdmin;
  std::string summary;
  std::string query;
  std::string body;
  bool upload = false;        // The body is raw bytes.
  bool takes_ticket = false;  // `?ticket=` may stand for the key (server/api/tickets.h).
  int status = 200;           // Of success.
  std::string reply;
  std::string media;                      // The type of a reply that the handler writes itself.
  std::vector<client::EventType> events;  // Those that it may send, besides `error`.
  // For a WebSocket: its text messages from the caller, and to the caller.
  std::vector<codec::TypeGetter> receives;
  std::vector<codec::TypeGetter> sends;
  bool changes = false;  // For the audit log: it changes something, although it is a GET.
  codec::Unknown unknown_members = codec::Unknown::kRefuse;  // In the body.

  // Router::Add takes these from the handler's signature.
  codec::TypeGetter query_type = nullptr;
  codec::TypeGetter body_type = nullptr;
  codec::TypeGetter reply_type = nullptr;
  bool takes_sandbox = false;
};

// How the paths below `prefix` differ from ours, because they imitate another product's API.
struct Dialect {
  std::string prefix;
  std::string key_scheme;  // Taken in the Authorization header as "bearer" is. In lower case.
  std::string (*refusal)(int status, const client::Refusal& ours) = nullptr;  // The body, as JSON.
};

// The types of a kind of job, which routes pass on without knowing them.
struct JobTypes {
  std::string kind;
  const codec::Type* options = nullptr;
  const codec::Type* report = nullptr;
};

}  // namespace blastcell::api
