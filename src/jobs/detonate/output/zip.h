#pragma once
#include <functional>
#include <string>
#include <vector>

#include "base/files.h"

namespace blastcell::detonate {

struct ZipMember {
  std::string name;
  std::function<Expected<Fd>()> open;
};

// Packs files in a jail. With `locked`, the password is kZipPassword.
Status WriteZip(int file, const std::vector<ZipMember>& members, bool locked);

}  // namespace blastcell::detonate
