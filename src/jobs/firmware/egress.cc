#include "jobs/firmware/egress.h"

#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "jobs/firmware/boot_report.h"
#include "report/envelope.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kShortestSecret = 6;  // Anything shorter turns up by chance.
constexpr size_t kMaxSecrets = 200;
constexpr size_t kMaxSearchedBytes = 32 << 20;

// What each value, in lower case, is.
std::map<std::string, std::string> Secrets(const Settings& settings, const Hints& hints,
                                           Json& report) {
  std::map<std::string, std::string> secrets;
  for (const char* separator : {":", "-", "", "%3a"}) {
    secrets[ReplaceAll(device::kMacPrefix, ":", separator)] = "its MAC address";
  }
  const auto add = [&](const std::string& value, const std::string& what) {
    if (value.size() < kShortestSecret) return;
    if (secrets.size() < kMaxSecrets || secrets.contains(Lower(value))) {
      secrets[Lower(value)] = what;
    } else {
      report::MarkIncomplete(
          report, Cat("its traffic was searched for only ", kMaxSecrets, " of its secrets"));
    }
  };
  const auto add_setting = [&](const std::string& key, const std::string& value) {
    for (const char* word : {"serial", "ssid", "pass", "psk", "secret", "hwaddr", "macaddr"}) {
      if (Lower(key).find(word) != std::string::npos) add(value, "its " + key);
    }
  };
  for (const auto& [key, value] : settings.shims.nvram) add_setting(key, value);
  for (const auto* list : {&hints.secrets, &hints.nvram}) {
    for (const std::string& setting : *list) {
      const size_t equals = setting.find('=');
      add_setting(setting.substr(0, equals), setting.substr(equals + 1));
    }
  }
  return secrets;
}

// An entry of the network's record, with the bodies that the device sent.
std::string Sent(const Json& entry, const Path& evidence) {
  std::string text = Dump(entry);
  for (const char* body : {"body_sha256", "data_sha256", "message_sha256", "content_sha256"}) {
    const std::string hash = Text(entry, body);
    if (!hash.empty()) text += ReadFile(evidence / "bodies" / hash).value_or("");
  }
  return Lower(text);
}

std::string PeerOf(const Json& entry) {
  for (const char* key : {"host", "name", "server_name", "address", "service"}) {
    if (!Text(entry, key).empty()) return Text(entry, key);
  }
  return "a mail or chat server";
}

}  // namespace

void ExamineEgress(const Settings& settings, const Hints& hints, const Path& evidence,
                   Json& report) {
  const Json network = report["network"];
  std::set<std::string> fooled;
  for (const Json& connection : Member(network, "connections")) {
    const bool spoke = Flag(connection, "tls") && !Text(connection, "service").empty();
    if (spoke && !settings.trust_ca && fooled.insert(PeerOf(connection)).second) {
      AddFinding(report, "accepts_any_certificate", "high",
                 "Accepted an untrusted certificate from " + PeerOf(connection), "");
    }
  }
  const auto secrets = Secrets(settings, hints, report);
  std::set<std::string> titles;
  size_t searched = 0;
  for (const char* list :
       {"dns", "http", "connections", "smtp", "irc", "credentials", "transfers", "messages"}) {
    for (const Json& entry : Member(network, list)) {
      if (Text(entry, "service") == "dhcp") continue;  // It has to name its sender.
      const std::string text = Sent(entry, evidence);
      if ((searched += text.size()) > kMaxSearchedBytes) {
        return report::MarkIncomplete(report, Cat("only the first ", FormatSize(kMaxSearchedBytes),
                                                  " of its traffic were searched for secrets"));
      }
      for (const auto& [value, what] : secrets) {
        const std::string title = Cat("Sent ", what, " to ", PeerOf(entry));
        if (text.find(value) != std::string::npos && titles.insert(title).second) {
          AddFinding(report, "sent_home", "medium", title, Cat("In the network's ", list, "."));
        }
      }
    }
  }
}

}  // namespace blastcell::firmware
