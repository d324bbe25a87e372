#include "server/cluster/settings.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "engine/templates/document.h"
#include "server/http/url.h"

namespace blastcell::cluster {
namespace {

using templates::Fields;
using templates::Line;

Millis Seconds(Fields& fields, const char* key, Millis usual, int64_t least) {
  return std::chrono::seconds(fields.Integer(key, usual / 1s, least, 3600));
}

std::string Name(Fields& fields, const char* key, std::string usual, std::string_view also) {
  const Line line = fields.Text(key);
  if (!line) return usual;
  const auto name = CheckName(Trim(line.text), also);
  if (!name) fields.Refuse(line.where, name.error().message);
  return name.value_or("");
}

Path File(Fields& fields, const char* key, const Path& folder) {
  const Line line = fields.Text(key);
  if (!line) return {};
  if (const auto read = ReadFile(folder / line.text); !read) {
    fields.Refuse(line.where, read.error().message);
  }
  return folder / line.text;
}

std::string Url(Fields& fields, const Line& line, const char* plain, const char* secure) {
  const std::optional<http::BaseUrl> url = http::ParseBaseUrl(Trim(line.text));
  if (!url || (url->scheme != plain && url->scheme != secure) || !url->path.empty()) {
    fields.Refuse(line.where, Cat("must be ", secure, "://HOST:PORT or ", plain,
                                  "://HOST:PORT, with no credentials or path in it"));
    return "";
  }
  const bool is_v6 = url->host.find(':') != std::string::npos;
  return Cat(url->scheme, "://", is_v6 ? Cat("[", url->host, "]") : url->host,
             url->port ? Cat(":", *url->port) : "");
}

Status ReadNats(const templates::Node& table, const Path& folder, Settings::Nats& nats) {
  Fields fields(table);
  for (const Line& line : fields.Texts("servers")) {
    nats.servers.push_back(Url(fields, line, "nats", "tls"));
  }
  nats.user = fields.Text("user").text;
  nats.password = fields.Text("password").text;
  nats.token = fields.Text("token").text;
  nats.credentials = File(fields, "credentials", folder);
  nats.authority = File(fields, "ca", folder);
  nats.certificate = File(fields, "cert", folder);
  nats.key = File(fields, "key", folder);
  nats.replicas = fields.Integer("replicas", nats.servers.size() >= 3 ? 3 : 1, 1, 5);
  TRY(fields.Finish());
  if (nats.servers.empty()) return templates::Mistake(table.where, "needs `servers`");
  if (nats.user.empty() != nats.password.empty() || nats.certificate.empty() != nats.key.empty()) {
    return templates::Mistake(table.where, "`user` goes with `password`, and `cert` with `key`");
  }
  return {};
}

Status ReadS3(const templates::Node& table, const Path& folder, Settings::S3& s3) {
  Fields fields(table);
  if (const Line line = fields.Text("endpoint")) s3.endpoint = Url(fields, line, "http", "https");
  s3.bucket = Name(fields, "bucket", "", "-.");
  s3.region = Name(fields, "region", s3.region, "-");
  const S3Keys keys{fields.Text("access_key").text, fields.Text("secret_key").text,
                    fields.Text("session_token").text};
  s3.authority = File(fields, "ca", folder);
  s3.patience = Seconds(fields, "patience", s3.patience, 1);
  TRY(fields.Finish());
  if (s3.endpoint.empty() || s3.bucket.empty()) {
    return templates::Mistake(table.where, "needs `endpoint` and `bucket`");
  }
  s3.login = S3Login::FromEnvironment();
  if (!(keys.access_key + keys.secret_key + keys.session_token).empty()) {
    if (keys.access_key.empty() || keys.secret_key.empty()) {
      return templates::Mistake(table.where, "needs both `access_key` and `secret_key`");
    }
    s3.login = {keys};
  }
  if (const auto found = s3.login.Current(); !found) {
    return templates::Mistake(table.where, "has no `access_key`, AWS_ACCESS_KEY_ID and ",
                              "AWS_SECRET_ACCESS_KEY are not set, and ", found.error().message);
  }
  if (!s3.authority.empty() && s3.endpoint.starts_with("http:")) {
    return templates::Mistake(table.where, "has a `ca`, so its `endpoint` must be https");
  }
  return {};
}

}  // namespace

Expected<std::string> CheckName(std::string_view name, std::string_view also_allowed) {
  const auto fits = [&](unsigned char c) {
    return std::isalnum(c) != 0 || also_allowed.find(c) != std::string_view::npos;
  };
  if (!name.empty() && name.size() <= 63 && std::ranges::all_of(name, fits)) return Lower(name);
  return Fail(Fault::kBadInput, "a name is 1 to 63 letters, digits or of `", also_allowed, "`");
}

Expected<Settings> ReadSettings(const Path& file) {
  const auto document = TRY(templates::ReadDocument(file, file, templates::Quoting::kNothing));
  Settings settings;
  Fields fields(document);
  settings.name = Name(fields, "name", settings.name, "-");
  settings.lease = Seconds(fields, "lease", settings.lease, 5);
  if (const uint64_t size = fields.Mebibytes("cache", 16, 1 << 30))
    settings.cache_bytes = size << 20;
  settings.stream = fields.Flag("stream", true);
  const templates::Node* nats = fields.Find("nats");
  const templates::Node* s3 = fields.Find("s3");
  TRY(fields.Finish());
  if (nats == nullptr || s3 == nullptr) {
    return templates::Mistake(file, "needs the tables [nats] and [s3]");
  }
  const Path folder = std::filesystem::absolute(file).parent_path();
  TRY(ReadNats(*nats, folder, settings.nats));
  TRY(ReadS3(*s3, folder, settings.s3));
  if (struct stat info{}; stat(file.c_str(), &info) == 0 && (info.st_mode & S_IROTH) != 0) {
    Log("warning: every user can read the secrets in ", file, "; use `chmod 600`");
  }
  return settings;
}

}  // namespace blastcell::cluster
