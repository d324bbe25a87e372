#include "replay/facts.h"

#include <set>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::replay {
namespace {

struct Subject {
  std::string path;     // Member names, with dots; lists on the way are walked.
  std::string members;  // Those that make one fact, with spaces.
};

const std::vector<Subject>& Subjects() {
  static const std::vector<Subject> subjects = {
      {"", "status"},
      {"", "verdict"},
      {"environment", "vmm vmm_version kernel"},
      {"run", "ending exit_code"},
      {"run", "stdout"},
      {"run", "stderr"},
      {"processes", "uid exe argv"},
      {"files", "change path sha256"},
      {"signatures", "id severity"},
      {"network.dns", "name type"},
      {"network.connections", "protocol address port outcome"},
      {"network.http", "method host path body_sha256"},
      {"network.smtp", "from to"},
      {"network.irc", "nick channels"},
      {"network.tls_failures", "server_name"},
      {"versions", "version result hits attempts crashes_without_control timeouts"},
      {"versions", "version reported_version"},
      {"versions.crashes", "signature"},
      {"ranges", "introduced fixed"},
      {"behaviour.signatures", "id severity"},
      {"rootfs", "filesystem arch regular_files"},
      {"findings", "id path title"},
      {"environment", "emulator_runs_in"},
      {"environment.device", "generation board kernel kernel_sha256"},
      {"environment.device.emulator", "program version machine cpu"},
      {"boot", "reached"},
      {"program", "exit_code output"},
      {"services", "protocol port process http_status"},
      {"cases", "name result"},
  };
  return subjects;
}

void Gather(const Json& value, std::string_view path, const Subject& subject,
            std::set<std::string>& facts) {
  if (value.is_array()) {
    for (const Json& item : value) Gather(item, path, subject, facts);
    return;
  }
  if (!path.empty()) {
    const size_t dot = std::min(path.find('.'), path.size());
    return Gather(Member(value, path.substr(0, dot)), path.substr(std::min(dot + 1, path.size())),
                  subject, facts);
  }
  std::vector<std::string> parts;
  for (const std::string& name : Split(subject.members, ' ')) {
    if (Member(value, name).is_null()) continue;
    const Json& member = Member(value, name);
    std::string text = member.is_string() ? member.get<std::string>() : report::Plain(member);
    if (text.size() > 300)
      text = Cat(ValidUtf8(text.substr(0, 200)), "... (sha256 ", Sha256(text), ")");
    parts.push_back(Cat(name, "=", text));
  }
  if (!parts.empty())
    facts.insert(Cat(subject.path, subject.path.empty() ? "" : ": ", Join(parts, " ")));
}

}  // namespace

std::vector<std::string> FactsOf(const Json& report) {
  std::set<std::string> facts;
  for (const Subject& subject : Subjects()) Gather(report, subject.path, subject, facts);
  return {facts.begin(), facts.end()};
}

}  // namespace blastcell::replay
