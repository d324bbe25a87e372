#pragma once
#include <string>
#include <vector>

#include "codec/codec.h"
#include "server/api/caller.h"

namespace blastcell::api {

inline constexpr char kOctetStream[] = "application/octet-stream";
inline constexpr char kEventStream[] = "text/event-stream";

// A route and its part of the OpenAPI document.
struct Route {
  std::string method;
  // Such as "/v1/sandboxes/{id}/exec". A caller may leave out a slash at its end.
  std::string path;
  Role role = Role::kAdmin;
  std::string summary;
  bool upload = false;            // The body is raw bytes.
  bool takes_ticket = false;      // `?ticket=` may stand for the key (server/api/tickets.h).
  int status = 200;               // Of success.
  std::string media;              // The type of a reply that the handler writes itself.
  std::vector<EventType> events;  // Those that it may send, besides `error`.
  // For a WebSocket: its text messages from the caller, and to the caller.
  std::vector<codec::TypeGetter> receives;
  std::vector<codec::TypeGetter> sends;
  // For the audit log, which otherwise leaves out a GET that `read` keys may ask and that sends no
  // file.
  bool changes = false;
  bool gives_results = false;  // A guest's words, or what a job found.
  codec::Unknown unknown_members = codec::Unknown::kRefuse;  // In the body.

  // Router::Add takes these from the handler's signature.
  codec::TypeGetter query_type = nullptr;
  codec::TypeGetter body_type = nullptr;
  codec::TypeGetter reply_type = nullptr;
  bool takes_sandbox = false;

  // Whether the path's {id} is a sandbox's.
  [[nodiscard]] bool IsAboutSandbox() const {
    return path.starts_with("/v1/sandboxes/{id}") || path.starts_with("/v1/databases/{id}");
  }
};

// How the paths below `prefix` differ from ours, because they imitate another product's API.
struct Dialect {
  std::string prefix;
  std::string key_scheme;  // In lower case. On any path, it may stand for "bearer".
  std::string (*refusal)(int status, const Refusal& ours) = nullptr;  // The body, as JSON.
};

// The types of a kind of job, which routes pass on without knowing them.
struct JobTypes {
  std::string kind;
  codec::TypeGetter options = nullptr;
  codec::TypeGetter report = nullptr;  // Null if its report is another kind's.
};

}  // namespace blastcell::api
