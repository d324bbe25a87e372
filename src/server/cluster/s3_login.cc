#include "server/cluster/s3_login.h"

#include <boost/property_tree/ini_parser.hpp>
#include <cstdlib>
#include <sstream>

#include "base/install.h"
#include "base/text.h"
#include "base/text_file.h"

namespace blastcell::cluster {
namespace {

std::string TakeVariable(const char* name) {
  std::string value(Trim(Environment(name)));
  unsetenv(name);  // NOLINT(concurrency-mt-unsafe): the settings are read before any thread starts.
  return value;
}

}  // namespace

S3Login S3Login::FromEnvironment() {
  const S3Keys keys{TakeVariable("AWS_ACCESS_KEY_ID"), TakeVariable("AWS_SECRET_ACCESS_KEY"),
                    TakeVariable("AWS_SESSION_TOKEN")};
  if (!keys.access_key.empty() && !keys.secret_key.empty()) return {keys};
  return {
      .file = Environment("AWS_SHARED_CREDENTIALS_FILE", Environment("HOME") + "/.aws/credentials"),
      .profile = Environment("AWS_PROFILE", "default")};
}

Expected<S3Keys> S3Login::Current() const {
  if (file.empty()) return keys;
  std::istringstream text(TRY(ReadFile(file).and_then(NormalizeText)));
  boost::property_tree::iptree profiles;
  try {
    boost::property_tree::read_ini(text, profiles);
  } catch (const boost::property_tree::ini_parser_error& error) {
    return Fail(Fault::kLab, file, ":", error.line(), ": ", error.message());
  }
  if (const auto found = profiles.find(profile); found != profiles.not_found()) {
    const auto value = [&](const char* key) { return found->second.get(key, ""); };
    S3Keys read{value("aws_access_key_id"), value("aws_secret_access_key"),
                value("aws_session_token")};
    if (!read.access_key.empty() && !read.secret_key.empty()) return read;
  }
  return Fail(Fault::kLab, file, " has no keys in [", Printable(profile), "]");
}

}  // namespace blastcell::cluster
