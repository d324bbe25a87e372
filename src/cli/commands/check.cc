#include "check/check.h"

#include "base/install.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/session.h"

namespace blastcell::cli {
namespace {

struct DamageDocument {
  std::string problem;
  std::vector<std::string> affects;
  std::string remedy;
};
BOOST_DESCRIBE_STRUCT(DamageDocument, (), (problem, affects, remedy))

struct CheckDocument {
  std::string folder;
  bool ok = false;
  uint64_t records = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::vector<DamageDocument> damage;
  std::vector<std::string> notes;
};
BOOST_DESCRIBE_STRUCT(CheckDocument, (), (folder, ok, records, files, bytes, damage, notes))

CheckDocument DocumentOf(const Path& home, const check::Result& result) {
  CheckDocument document{.folder = home,
                         .ok = result.damage.empty(),
                         .records = result.records,
                         .files = result.files,
                         .bytes = result.bytes,
                         .notes = result.notes};
  for (const check::Damage& one : result.damage) {
    document.damage.push_back({one.problem, {one.affects.begin(), one.affects.end()}, one.remedy});
  }
  return document;
}

std::string CheckSummary(const Path& home, const check::Result& result) {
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
          PrintJson(DocumentOf(home, result));
        } else {
          Print(CheckSummary(home, result));
        }
        return result.damage.empty() ? kExitOk : kExitLabFailed;
      });
}

}  // namespace blastcell::cli
