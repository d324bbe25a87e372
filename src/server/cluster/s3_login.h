#pragma once
#include <string>

#include "base/files.h"

namespace blastcell::cluster {

struct S3Keys {
  std::string access_key, secret_key, session_token;
};

// Where a bucket's keys come from. No instance's metadata service is ever asked.
struct S3Login {
  S3Keys keys;
  // In place of `keys`. It is read for each request, since temporary keys are replaced in it.
  Path file;
  std::string profile;

  // From AWS's usual variables, or else its credentials file. The variables are then unset, so that
  // no child process gets them.
  static S3Login FromEnvironment();
  [[nodiscard]] Expected<S3Keys> Current() const;
};

}  // namespace blastcell::cluster
