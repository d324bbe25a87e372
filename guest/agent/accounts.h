#pragma once
#include <sys/types.h>

#include <string>
#include <vector>

#include "base/expected.h"

namespace blastcell::guest {

struct Account {
  std::string name;
  uid_t uid = 0;
  gid_t gid = 0;
  std::vector<gid_t> groups;
  std::string home;
  std::string shell;
};

// By name or number, from /etc/passwd and /etc/group. Root and numbers need no entry.
Expected<Account> FindAccount(const std::string& user);

}  // namespace blastcell::guest
