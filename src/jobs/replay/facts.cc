#include "jobs/replay/facts.h"

#include <set>
#include <span>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::replay {
namespace {

struct Subject {
  std::string_view path;     // Member names, with dots; lists on the way are walked.
  std::string_view members;  // Those that make one fact, with spaces.
};

constexpr Subject kEnvelope[] = {{"environment", "vmm vmm_version kernel"}};

constexpr Subject kNetwork[] = {
    {"network.dns", "name type"},
    {"network.connections", "protocol address port outcome"},
    {"network.http", "method host path body_sha256"},
    {"network.smtp", "from to"},
    {"network.irc", "nick channels"},
    {"network.tls_failures", "server_name"},
    {"network.credentials", "service user password"},
    {"network.transfers", "service direction path content_sha256"},
    {"network.queries", "user database text"},
    {"network.second_stages", "host port path content_sha256"},
};

constexpr Subject kBehaviour[] = {
    {"", "status"},
    {"run", "ending exit_code signal"},
    {"run", "stdout"},
    {"run", "stderr"},
    {"reboot", "ending"},
    {"processes", "uid exe argv"},
    {"files", "change path sha256 mode target"},
    {"signatures", "id severity"},
};

constexpr Subject kDetonation[] = {
    {"", "verdict"},
    {"", "escalation"},
    {"sample", "sha256 type"},
    {"not_run", "path sha256 reason"},
    {"network.messages", "service topic text"},
};

constexpr Subject kTriage[] = {
    {"", "status"},
    {"", "untested"},
    {"poc", "sha256"},
    {"ranges", "introduced fixed"},
    {"behaviour.signatures", "id severity"},
};

constexpr Subject kVersion[] = {
    {"", "result hits attempts crashes_without_control timeouts"},
    {"", "reported_version"},
    {"", "target_absent"},
    {"crashes", "signature"},
};

constexpr Subject kImage[] = {
    {"", "status"},
    {"image", "sha256"},
    {"layers", "format part offset size damage"},
    {"rootfs", "filesystem arch endian regular_files symlinks folders devices bytes"},
    {"findings", "id severity path title"},
    {"startup", "name source command"},
    {"components", "name version path"},
    {"environment", "emulator_runs_in"},
    {"environment.device", "generation board kernel kernel_sha256"},
    {"environment.device.emulator", "program version machine cpu"},
    {"boot", "reached init lan"},
    {"boot.interventions", "id"},
    {"boot.crashes", "process signal"},
    {"program", "exit_code output"},
    {"services", "protocol port process lan wan http_status"},
    {"cases", "name result status"},
};

constexpr Subject kDiff[] = {{"", "status"}};
constexpr Subject kChange[] = {{"", "change name a b"}};

// The facts of one report. `where` names a report within it, as in "member a.sh: ".
class Facts {
 public:
  void Add(const Json& report, std::span<const Subject> subjects, const std::string& where) {
    for (const Subject& subject : subjects) Gather(report, subject.path, subject, where);
  }

  void AddDetonation(const Json& report, const std::string& where) {
    Add(report, kEnvelope, where);
    Add(report, kDetonation, where);
    Add(report, kBehaviour, where);
    Add(report, kNetwork, where);
    for (const Json& member : Member(report, "members")) {
      AddDetonation(member, Cat(where, "member ", Text(Member(member, "sample"), "path"), ": "));
    }
    for (const Json& branch : Member(report, "branches")) {
      AddDetonation(branch, Cat(where, "branch ", Text(Member(branch, "branch"), "name"), ": "));
    }
    if (report.contains("first_run")) AddDetonation(report["first_run"], where + "first run: ");
  }

  void AddTriage(const Json& report) {
    Add(report, kEnvelope, "");
    Add(report, kTriage, "");
    for (const Json& version : Member(report, "versions")) {
      Add(version, kVersion, Cat("version ", Text(version, "version"), ": "));
    }
  }

  void AddImage(const Json& report, const std::string& where) {
    Add(report, kEnvelope, where);
    Add(report, kImage, where);
    Add(report, kNetwork, where);
  }

  void AddDiff(const Json& report) {
    Add(report, kDiff, "");
    for (const char* side : {"a", "b"}) AddImage(Member(report, side), Cat(side, ": "));
    for (const auto& [what, changes] : Member(report, "diff").items()) {
      Add(changes, kChange, Cat("diff of ", what, ": "));
    }
  }

  [[nodiscard]] std::vector<std::string> Sorted() const { return {lines_.begin(), lines_.end()}; }

 private:
  void Gather(const Json& value, std::string_view path, const Subject& subject,
              const std::string& where) {
    if (value.is_array()) {
      for (const Json& item : value) Gather(item, path, subject, where);
      return;
    }
    if (!path.empty()) {
      const size_t dot = std::min(path.find('.'), path.size());
      return Gather(Member(value, path.substr(0, dot)), path.substr(std::min(dot + 1, path.size())),
                    subject, where);
    }
    std::vector<std::string> parts;
    for (const std::string& name : Split(subject.members, ' ')) {
      const Json& member = Member(value, name);
      if (member.is_null()) continue;
      std::string text = member.is_string() ? member.get<std::string>() : report::Plain(member);
      if (text.size() > 300)
        text = Cat(ValidUtf8(text.substr(0, 200)), "... (sha256 ", Sha256(text), ")");
      parts.push_back(Cat(name, "=", text));
    }
    if (parts.empty()) return;
    lines_.insert(Cat(where, subject.path, subject.path.empty() ? "" : ": ", Join(parts, " ")));
  }

  std::set<std::string> lines_;
};

}  // namespace

Expected<std::vector<std::string>> FactsOf(const Json& report) {
  const std::string schema = Text(report, "schema");
  const std::string action = Text(report, "action");
  const bool is_firmware = schema == "blastcell/firmware/1";
  Facts facts;
  if (schema == "blastcell/detonation/1") {
    facts.AddDetonation(report, "");
  } else if (schema == "blastcell/triage/1") {
    facts.AddTriage(report);
  } else if (is_firmware && action == "diff") {
    facts.AddDiff(report);
  } else if (is_firmware && (action == "unpack" || action == "run" || action == "test")) {
    facts.AddImage(report, "");
  } else {
    return Fail(Fault::kBadInput, "there is no way to compare a report of the shape '",
                Printable(Trim(Cat(schema, ' ', action))), "'");
  }
  return facts.Sorted();
}

std::vector<std::string> BehaviourOf(const Json& report) {
  Facts facts;
  facts.Add(report, kBehaviour, "");
  facts.Add(report, kNetwork, "");
  return facts.Sorted();
}

}  // namespace blastcell::replay
