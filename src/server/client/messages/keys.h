#pragma once
#include "server/client/messages/common.h"

// API keys, the console's sign-in, and the audit log.
namespace blastcell::api {

// The least that a caller needs. Each role includes those before it.
enum class Role { kAnyone, kRead, kSubmit, kAdmin };
BOOST_DESCRIBE_ENUM(Role, kRead, kSubmit, kAdmin)  // No key has the first.

inline std::string_view NameOf(Role role) {
  return role == Role::kAnyone ? std::string_view("anyone") : codec::WordFor(role);
}

// POST /v1/keys
struct KeyRequest {
  std::string name;
  Role role = Role::kAdmin;

  static void Annotate(codec::Notes<KeyRequest>& notes) { notes(&KeyRequest::role).Defaulted(); }
};
BOOST_DESCRIBE_STRUCT(KeyRequest, (), (name, role))

struct NewKey {
  std::string name;
  Role role = Role::kRead;
  std::string key;

  static void Annotate(codec::Notes<NewKey>& notes) {
    notes(&NewKey::key).About("The secret, which is shown only this once.");
  }
};
BOOST_DESCRIBE_STRUCT(NewKey, (), (name, role, key))

// GET /v1/caller
struct CallerInfo {
  std::string name;
  Role role = Role::kRead;
  bool may_fetch = false;

  static void Annotate(codec::Notes<CallerInfo>& notes) {
    notes(&CallerInfo::may_fetch).About("It may have the server fetch packages for a job.");
  }
};
BOOST_DESCRIBE_STRUCT(CallerInfo, (), (name, role, may_fetch))

// GET /v1/keys gives a list of these.
struct KeyInfo {
  std::string name;
  Role role = Role::kRead;
  std::string created_at;
};
BOOST_DESCRIBE_STRUCT(KeyInfo, (), (name, role, created_at))

// POST /v1/console/links
struct ConsoleLink {
  std::string server;
  std::string path;
  std::string own_path;

  static void Annotate(codec::Notes<ConsoleLink>& notes) {
    notes(&ConsoleLink::own_path).About("As `path`, but only the caller's own account can use it.");
  }
};
BOOST_DESCRIBE_STRUCT(ConsoleLink, (), (server, path, own_path))

inline constexpr Event<ConsoleLink> kLinkEvent{"link"};

// POST /console/session
struct SessionRequest {
  std::string code;
};
BOOST_DESCRIBE_STRUCT(SessionRequest, (), (code))

struct Session {
  std::string key;
};
BOOST_DESCRIBE_STRUCT(Session, (), (key))

// GET /v1/audit
struct AuditQuery {
  int64_t tail = 100;

  static void Annotate(codec::Notes<AuditQuery>& notes) {
    notes.HasDefaults();
    notes(&AuditQuery::tail).Range(1, 10'000);
  }
};
BOOST_DESCRIBE_STRUCT(AuditQuery, (), (tail))

enum class AuditEvent { kBegin, kCommand, kEnd, kRefused, kOverflow };
BOOST_DESCRIBE_ENUM(AuditEvent, kBegin, kCommand, kEnd, kRefused, kOverflow)

// A line of the audit log.
struct AuditEntry {
  std::string time;
  std::optional<AuditEvent> event;
  std::optional<std::string> call;
  std::string key;
  std::optional<std::string> peer;
  std::optional<std::string> method;
  std::optional<std::string> path;
  std::optional<std::string> forwarded_for;
  std::optional<std::string> file;
  std::optional<std::string> command;
  std::optional<uint64_t> command_bytes;
  std::optional<int> status;
  std::optional<int64_t> duration_ms;
  std::optional<std::string> detail;

  static void Annotate(codec::Notes<AuditEntry>& notes) {
    notes.HasDefaults();
    notes(&AuditEntry::event)
        .About("Absent from the lines of early releases, which wrote one for each call.");
    notes(&AuditEntry::call).About("The same in all lines of one call.");
    notes(&AuditEntry::command_bytes).About("The command's whole length, if it was cut.");
  }
};
BOOST_DESCRIBE_STRUCT(AuditEntry, (),
                      (time, event, call, key, peer, method, path, forwarded_for, file, command,
                       command_bytes, status, duration_ms, detail))

}  // namespace blastcell::api
