#pragma once
#include "codec/describe.h"

// The shapes that CAPEv2's clients expect, apart from a task and a report.
namespace blastcell::cape {

struct Answer {
  bool error = false;
  codec::Any data;
  // Why some of a form's files were refused, each by its name.
  std::optional<std::vector<std::map<std::string, std::string>>> errors;
};
BOOST_DESCRIBE_STRUCT(Answer, (), (error, data, errors))

// A failure, with the status 200.
struct Declined {
  bool error = true;
  std::string error_value;
  std::string failed;
};
BOOST_DESCRIBE_STRUCT(Declined, (), (error, error_value, failed))

// Our own error body, and the members where CAPE's clients look.
struct Refusal {
  std::string error;
  std::string code;
  std::string error_value;
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(Refusal, (), (error, code, error_value, detail))

struct Credentials {
  std::string password;
};
BOOST_DESCRIBE_STRUCT(Credentials, (), (password))

struct Token {
  std::string token;
};
BOOST_DESCRIBE_STRUCT(Token, (), (token))

struct Submitted {
  std::vector<int64_t> task_ids;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(Submitted, (), (task_ids, message))

// A line of files.json in a "lite" archive.
struct DroppedFile {
  std::string path;      // In the archive.
  std::string filepath;  // In the guest.
};
BOOST_DESCRIBE_STRUCT(DroppedFile, (), (path, filepath))

struct Machine {
  uint64_t id = 0;
  std::string name;
  std::string label;
  std::string platform = "linux";
  std::string arch = "x64";
  std::string ip;
  std::vector<std::string> tags;
  bool locked = false;
  std::string status = "poweroff";
};
BOOST_DESCRIBE_STRUCT(Machine, (), (id, name, label, platform, arch, ip, tags, locked, status))

struct MachineCounts {
  uint64_t total = 0;
  uint64_t available = 0;
};
BOOST_DESCRIBE_STRUCT(MachineCounts, (), (total, available))

struct Storage {
  uint64_t total = 0;
  uint64_t free = 0;
  uint64_t used = 0;
  std::string used_by;
};
BOOST_DESCRIBE_STRUCT(Storage, (), (total, free, used, used_by))

struct ServerUse {
  Storage storage;
};
BOOST_DESCRIBE_STRUCT(ServerUse, (), (storage))

struct ServerStatus {
  std::string version;
  std::string hostname;
  MachineCounts machines;
  std::map<std::string, int64_t> tasks;  // By status, and "total".
  ServerUse server;
};
BOOST_DESCRIBE_STRUCT(ServerStatus, (), (version, hostname, machines, tasks, server))

}  // namespace blastcell::cape
