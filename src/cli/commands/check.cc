#include "check/check.h"

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/session.h"

namespace blastcell::cli {
namespace {

Json ToJson(const Path& home, const check::Result& result) {
  Json damage = Json::array();
  for (const check::Damage& one : result.damage) {
    damage.push_back({{"problem", one.problem}, {"affects", one.affects}, {"remedy", one.remedy}});
  }
  return {{"folder", home.native()}, {"ok", result.damage.empty()}, {"records", result.records},
          {"files", result.files},   {"bytes", result.bytes},       {"damage", damage},
          {"notes", result.notes}};
}

std::string Summary(const Path& home, const check::Result& result) {
  std::string text;
  for (const check::Damage& one : result.damage) {
    text += Cat("damaged  ", Printable(one.problem), "\n  affects  ",
                Printable(Join({one.affects.begin(), one.affects.end()}, ", ")), "\n  remedy   ",
                Printable(one.remedy), "\n");
  }
  for (const std::string& note : result.notes) text += Cat("note     ", Printable(note), "\n");
  return Cat(text, Printable(home.native()), ": ", result.damage.empty() ? "no damage" : "damage",
             " in ", result.records, " records and ", result.files, " files (",
             FormatSize(result.bytes), ")\n");
}

}  // namespace

void AddCheckCommand(Command& root) {
  root.Add("check", "Verify this host's state folder, and say what any damage affects")
      .Run([](Session& session) -> Expected<int> {
        const Path home = HomeFolder();
        const check::Result result = TRY(check::CheckStateFolder(home, Say));
        if (session.json()) {
          PrintJson(ToJson(home, result));
        } else {
          Print(Summary(home, result));
        }
        return result.damage.empty() ? kExitOk : kExitLabFailed;
      });
}

}  // namespace blastcell::cli
