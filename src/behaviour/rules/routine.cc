#include "behaviour/rules/routine.h"

#include <re2/re2.h>

#include <set>

#include "behaviour/program.h"

namespace blastcell::behaviour {
namespace {

bool IsPackagingTool(const std::string& path) {
  static const RE2 kTool(
      R"((/usr)?/s?bin/(dpkg(-[a-z-]+)?|update-[a-z.-]+|invoke-rc\.d|deb-systemd-\w+|systemctl|)"
      R"(systemd-(sysusers|tmpfiles)|start-stop-daemon|(add|del)(user|group)|)"
      R"((user|group)(add|mod|del)|chage|chfn|ucfr?|pam-auth-update|ldconfig|py3(compile|clean)|)"
      R"((add|remove)-shell|make-ssl-cert)|/usr/share/debconf/frontend)");
  return RE2::FullMatch(path, kTool);
}

// These tools run whatever they are told to.
bool StartsAnything(const Process& process) {
  const std::string_view name = BaseName(process.invoked);
  return name == "start-stop-daemon" || name == "setsid";
}

bool IsPackagesScript(const Process& process, std::string_view program) {
  const std::string script = ScriptOf(process);
  return script.starts_with("/var/tmp/rpm-tmp.") || script.starts_with("/var/lib/dpkg/") ||
         program.starts_with("/var/lib/dpkg/");
}

}  // namespace

bool IsInstaller(std::string_view exe) { return exe == "/usr/bin/dpkg" || exe == "/usr/bin/rpm"; }

std::vector<PackageRole> PackageRoles(const Activity& activity) {
  using enum PackageRole;
  std::set<std::string_view> written;
  for (const FileEvent& event : activity.files) {
    if (event.op != FileEvent::Op::kRead && event.error == 0) written.insert(event.path);
  }
  std::vector<PackageRole> roles(activity.processes.size() + 1, kNone);
  const bool is_package = !activity.processes.empty() && IsInstaller(activity.processes[0].exe);
  for (const Process& process : activity.processes) {
    const PackageRole parent = roles[process.parent];
    const std::string program = process.script ? process.invoked : process.exe;
    PackageRole& role = roles[process.id];
    const bool is_triggered = is_package && process.origin == model::ProcessOrigin::kTrigger;
    const bool is_script = IsPackagesScript(process, program);
    // The lab itself starts the scripts that the installer would run later.
    const bool is_its_own = parent == kNone
                                ? is_script && is_triggered && process.uid == 0
                                : !process.forked && (is_script || written.contains(program));
    if (parent == kAdminTool || (is_triggered && process.uid != 0 && written.contains(program) &&
                                 program.starts_with("/usr/sbin/"))) {
      role = kAdminTool;
    } else if (is_its_own) {
      role = kScript;
    } else if (parent == kNone) {
      // A package's scripts may have started a service.
      const bool is_service = is_package && process.origin == model::ProcessOrigin::kService;
      role = process.parent != 0    ? kNone
             : IsInstaller(program) ? kTool
             : is_service           ? kScript
                                    : kNone;
    } else if (process.forked) {
      role = parent;
    } else {
      const bool is_service = StartsAnything(*activity.Find(process.parent));
      role = IsPackagingTool(program) ? kTool : is_service ? kScript : parent;
    }
  }
  return roles;
}

bool IsRoutine(PackageRole role, const Fact& fact) {
  if (role == PackageRole::kNone) return false;
  if (role == PackageRole::kAdminTool) return fact.Value("Result") == "refused";
  const std::string_view path = fact.Value("TargetFilename");
  if (path.starts_with("/home/") || path.starts_with("/root/")) return false;
  if (role == PackageRole::kScript && fact.Value("Operation") == "deleted") return false;
  // A .deb cannot hold a file's capabilities, so its script sets those of its own programs.
  const bool changes_file = IsOneOf(fact.category, {"file_write", "file_event", "disk_change"}) ||
                            (!fact.Value("Attribute").empty() && fact.Value("Dropped") == "true" &&
                             path.find("/.") == std::string_view::npos);
  return role == PackageRole::kTool ||
         (changes_file && (path.starts_with("/etc/") || path.starts_with("/usr/")));
}

}  // namespace blastcell::behaviour
