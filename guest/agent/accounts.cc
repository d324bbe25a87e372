#include "guest/agent/accounts.h"

#include <fcntl.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace blastcell::guest {
namespace {

std::vector<std::vector<std::string>> ReadTable(const char* path, size_t columns) {
  // The guest may have put a FIFO there, which must not hold up the agent.
  const Fd file(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::vector<std::vector<std::string>> rows;
  if (!file) return rows;
  for (const std::string& line : Split(ReadToEnd(file.get(), 4 << 20, Now()).value_or(""), '\n')) {
    if (auto row = Split(line, ':'); row.size() == columns) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

Expected<Account> FindAccount(const std::string& user) {
  if (user == "root") return Account{"root", 0, 0, {0}, "/root", "/bin/bash"};
  for (const auto& row : ReadTable("/etc/passwd", 7)) {
    const auto uid = ParseInteger(row[2]);
    const auto gid = ParseInteger(row[3]);
    if ((row[0] != user && row[2] != user) || !uid || !gid) continue;
    Account account{row[0], static_cast<uid_t>(*uid), static_cast<gid_t>(*gid), {}, row[5], row[6]};
    account.groups.push_back(account.gid);
    for (const auto& group : ReadTable("/etc/group", 4)) {
      const auto id = ParseInteger(group[2]);
      if (id && std::ranges::count(Split(group[3], ','), account.name) > 0) {
        account.groups.push_back(*id);
      }
    }
    return account;
  }
  if (const auto number = ParseInteger(user); number && *number >= 0 && *number < INT32_MAX) {
    const auto id = static_cast<uid_t>(*number);
    return Account{user, id, id, {id}, "/", "/bin/sh"};
  }
  return Fail(Fault::kBadInput, "the guest has no user named ", user);
}

}  // namespace blastcell::guest
