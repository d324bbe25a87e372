#include "engine/templates/trust.h"

namespace blastcell::templates {

using sandbox::Sandbox;

namespace {

constexpr char kOwnFile[] = "/usr/local/share/ca-certificates/local.crt";

}  // namespace

// As update-ca-certificates would, without its minute of hashing under emulation.
Status TrustLab(const std::string& certificate, Sandbox& guest, const Watcher& watcher) {
  TRY(sandbox::PutFile(guest, {kOwnFile}, SourceFrom(certificate)));
  const char* script = R"(cd /etc/ssl/certs
    ln -s /usr/local/share/ca-certificates/local.crt local.pem
    cat local.pem >>ca-certificates.crt
    ln -s local.pem "$(openssl x509 -noout -subject_hash -in local.pem).0")";
  TRY(RunLine(guest, {script, "installing the lab's certificate"}, 10min, watcher));
  return {};
}

Status ReplaceTrust(const std::string& certificate, Sandbox& guest, const std::string& earlier) {
  if (earlier.empty()) return {};
  for (const char* path :
       {kOwnFile, "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    auto text = sandbox::GetSmallFile(guest, path, 16 << 20);
    if (!text && text.error().fault == Fault::kNotFound) continue;
    if (!text) return Within(path, text.error());
    const size_t at = text->find(earlier);
    if (at == std::string::npos) continue;
    text->replace(at, earlier.size(), certificate);
    TRY(sandbox::PutFile(guest, {path}, SourceFrom(*text)));
  }
  return {};
}

Status AdoptTrust(const std::string& certificate, Sandbox& guest) {
  const auto earlier = sandbox::GetSmallFile(guest, kOwnFile, 1 << 20);
  if (!earlier || *earlier == certificate) return {};
  return ReplaceTrust(certificate, guest, *earlier);
}

}  // namespace blastcell::templates
