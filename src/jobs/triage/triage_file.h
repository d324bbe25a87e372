#pragma once
#include "engine/templates/typed_document.h"
#include "jobs/triage/options.h"

// The keys of a triage file (docs/triage.md), as they are written. spec.h has what they mean.
namespace blastcell::triage {

using FlagOrText = std::variant<bool, templates::Line>;

// Nothing stands for false, and an empty line for true.
inline std::optional<templates::Line> LineIfSet(const FlagOrText& value) {
  if (const auto* line = std::get_if<templates::Line>(&value)) return *line;
  return std::get<bool>(value) ? std::optional(templates::Line{}) : std::nullopt;
}

inline Status CheckAbsolute(const templates::Line& path) {
  if (path.text.starts_with('/')) return {};
  return templates::Mistake(path.where, "must be an absolute path");
}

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
  std::optional<int64_t> http_status;

  static void Annotate(codec::Notes<OracleTable>& notes) {
    notes(&OracleTable::exit_status).Range(0, 255);
    notes(&OracleTable::http_status).Range(100, 599);
  }
};
BOOST_DESCRIBE_STRUCT(OracleTable, (),
                      (file, output, command, callback, hang, crash, regex, not_output, stream,
                       exit_status, dns, http_status))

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
  bool bisect = false;
  std::optional<templates::Node> versions;
  std::vector<templates::Line> requires_;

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
    notes(&TriageFile::attempts).Range(1, kMaxAttempts);
    notes(&TriageFile::parallel).Range(1, 64);
    notes(&TriageFile::timeout).Range(1, 86400);
    notes(&TriageFile::settle).Range(0, 3600);
    notes(&TriageFile::keep_hours).Range(0, 366 * 24);
  }
};
BOOST_DESCRIBE_STRUCT(TriageFile, (),
                      (id, cve, purl, poc, edited, replace, attempts, parallel, timeout, settle,
                       keep_hours, user, peer, restart, strace, trace, bisect, versions, requires_,
                       build, command, answers, health, collect, absent, target, oracle))

}  // namespace blastcell::triage
