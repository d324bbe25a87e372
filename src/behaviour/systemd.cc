#include "behaviour/systemd.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/for_re2.h"
#include "base/text.h"

namespace blastcell::behaviour {

bool IsSystemsOwn(const Process& process, const Activity& activity) {
  // The program and its arguments. With others, sshd would be a back door and find would run code.
  static const RE2 kCommand(
      R"(/usr/lib/systemd/(systemd( --(user|system|deserialize \d+))*|)"
      R"(systemd-(journald|logind|hostnamed|timedated|localed|sysctl|binfmt|modules-load|shutdown)( \S+)*|)"
      R"(systemd-(user-sessions|user-runtime-dir) (start|stop)( \d+)?|)"
      R"((system|user)(-environment)?-generators/(\d+-)?systemd-[a-z-]+( /run/\S+)*)|)"
      R"(/usr/bin/systemd-tmpfiles( --[a-z=/-]+)*|)"
      R"(/usr/bin/dbus-daemon --system --address=systemd:( --[a-z-]+)*|)"
      R"(/usr/sbin/(sshd( -[tDR])*|(cron|atd) -f)|)"
      R"(/usr/bin/find /var/spool/cron/atjobs -type f -name =\* -not -newercc /run/systemd -delete)",
      RE2::Latin1);
  std::vector<std::string> words = process.argv;
  if (words.empty() || process.script || process.argv_cut) return false;
  words[0] = process.exe;
  return RE2::FullMatch(Join(words, " "), kCommand) &&
         std::ranges::none_of(activity.files, [&](const FileEvent& event) {
           return event.op != FileEvent::Op::kRead && event.error == 0 && event.path == process.exe;
         });
}

bool IsSystemdClient(const Process& process) {
  return process.exe == "/usr/bin/systemctl" || process.exe == "/usr/bin/systemd-run" ||
         process.exe == "/usr/bin/busctl" || process.exe == "/usr/bin/dbus-send";
}

bool IsUnitPath(std::string_view path) {
  static const RE2 kPlace(
      R"((/etc|/(root|home/[^/]+)/\.config)/systemd/.*|/run/(user/\d+/)?systemd/transient/[^./][^/]*\.timer)",
      RE2::Latin1);
  return RE2::FullMatch(ForRe2(path), kPlace);
}

}  // namespace blastcell::behaviour
