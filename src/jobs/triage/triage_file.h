#pragma once
#include "engine/templates/typed_document.h"
#include "jobs/triage/options.h"

// The keys of a triage file (docs/triage.md), as they are written. spec.h has what they mean.
namespace blastcell::triage {

using FlagOrText = std::variant<bool, templates::Line>;

struct OracleTable {
  templates::Line file;
  templates::Line output;
  templates::Line command;
  templates::Line callback;
  bool hang = false;
  FlagOrText crash = false;
  templates::Line regex;
  templates::Line not_output;
  templates::Line stream;
  std::optional<int64_t> exit_status;
  templates::Line dns;

  static void Annotate(codec::Notes<OracleTable>& notes) {
    notes(&OracleTable::exit_status).Range(0, 255);
  }
};
BOOST_DESCRIBE_STRUCT(OracleTable, (),
                      (file, output, command, callback, hang, crash, regex, not_output, stream,
                       exit_status, dns))

struct TriageFile {
  // The same for every version.
  templates::Line id;
  templates::Line cve;
  templates::Line purl;
  templates::Line poc;
  templates::Line edited;
  std::vector<templates::Pair> replace;
  int64_t attempts = 20;
  int64_t parallel = 0;
  int64_t timeout = 60;  // In seconds, as is the next.
  std::optional<int64_t> settle;
  int64_t keep_hours = 7 * 24;
  templates::Line user;
  FlagOrText peer = false;
  bool restart = false;
  bool strace = false;
  bool trace = true;
  std::optional<templates::Node> versions;

  // Read again for each version, with `{version}` and `{poc}` filled in.
  templates::Line build;
  templates::Line command;
  std::vector<templates::Line> answers;
  templates::Line health;
  std::vector<templates::Line> collect;
  FlagOrText absent = true;
  std::optional<templates::Node> target;  // The keys of a template file.
  std::optional<templates::Node> oracle;  // An OracleTable.

  static void Annotate(codec::Notes<TriageFile>& notes) {
    notes(&TriageFile::id).Required();
    notes(&TriageFile::poc).Required();
    notes(&TriageFile::command).Required();
    notes(&TriageFile::attempts).Range(1, kMaxAttempts);
    notes(&TriageFile::parallel).Range(1, 64);
    notes(&TriageFile::timeout).Range(1, 86400);
    notes(&TriageFile::settle).Range(0, 3600);
    notes(&TriageFile::keep_hours).Range(0, 366 * 24);
  }
};
BOOST_DESCRIBE_STRUCT(TriageFile, (),
                      (id, cve, purl, poc, edited, replace, attempts, parallel, timeout, settle,
                       keep_hours, user, peer, restart, strace, trace, versions, build, command,
                       answers, health, collect, absent, target, oracle))

}  // namespace blastcell::triage
