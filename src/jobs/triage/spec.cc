#include "jobs/triage/spec.h"

#include <algorithm>

#include "base/text.h"
#include "codec/codec.h"
#include "engine/templates/catalog.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/label.h"
#include "jobs/triage/oracle_table.h"
#include "jobs/triage/poc.h"
#include "jobs/triage/target_table.h"

namespace blastcell::triage {
namespace {

using templates::Mistake;
using templates::Node;

Status CheckCommonKeys(const TriageFile& file) {
  for (const Line& line : {file.id, file.cve}) {
    if (line && !IsLabel(line.text, 64, "._-")) {
      return Mistake(line.where, "has up to 64 letters, digits, dots, dashes and underscores");
    }
  }
  for (const auto& [from, to] : file.replace) {
    if (from.empty()) return Mistake(to.where, "cannot replace an empty text");
  }
  if (file.user && !IsLabel(file.user.text, 32, "._-")) {
    return Mistake(file.user.where, "is not an account's name");
  }
  return {};
}

// All but the versions.
Spec CommonSpec(const TriageFile& file) {
  const std::string& cve = file.cve.text;
  Spec spec{.id = file.id.text,
            .cve = Lower(cve).starts_with("cve-") ? "CVE" + cve.substr(3) : cve,
            .poc = file.poc,
            .has_inline_poc = Trim(file.poc.text).starts_with("curl "),
            .edited = file.edited,
            .attempts = file.attempts,
            .parallel = file.parallel,
            .timeout = std::chrono::seconds(file.timeout),
            .keep = std::chrono::hours(file.keep_hours),
            .user = file.user ? file.user.text : templates::kGuestUser,
            .restart = file.restart,
            .strace = file.strace,
            .trace = file.trace,
            .bisect = file.bisect};
  for (const auto& [from, to] : file.replace) spec.replace.emplace_back(from, to);
  if (file.settle) spec.settle = std::chrono::seconds(*file.settle);
  if (const auto peer = LineIfSet(file.peer)) spec.peer = *peer ? peer->text : "base";
  return spec;
}

std::string AsToml(const Node& node) {
  if (node.kind == Node::Kind::kText) return codec::Encode(node.text);
  if (node.kind == Node::Kind::kFlag) return node.number != 0 ? "true" : "false";
  if (node.kind == Node::Kind::kInteger) return Cat(node.number);
  const bool is_list = node.kind == Node::Kind::kList;
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const Node& child : node.children)
    parts.push_back((is_list ? "" : codec::Encode(child.key) + " = ") + AsToml(child));
  return Cat(is_list ? "[" : "{ ", Join(parts, ", "), is_list ? "]" : " }");
}

// `{poc}` is filled in already.
Expected<VersionSpec> ParseVersion(Node document, const Spec& spec, VersionSpec made) {
  const Node no_table{.where = document.where};
  const Node* written = templates::Fields(document).Find("target");
  const Node unfilled = written != nullptr ? *written : no_table;
  document.Replace(kVersionMark, made.version);
  const TriageFile file = TRY(templates::DecodeTable<TriageFile>(document));
  TRY(CheckCommonKeys(file));
  const std::optional<Line> absent = LineIfSet(file.absent);
  made.build = file.build;
  if (file.command) made.command = file.command;
  made.answers = templates::TextsOf(file.answers);
  made.health = file.health;
  made.collect = templates::TextsOf(file.collect);
  made.try_absent = absent.has_value();
  made.absent = absent.value_or(Line{});
  for (const Line& path : file.collect) TRY(CheckAbsolute(path));
  if (!file.oracle) return Mistake(document.where, "the table [oracle] is missing");
  TRY(ParseOracle(*file.oracle, made));
  TRY(ParseTarget(file.target.value_or(no_table), unfilled, spec, made));
  return made;
}

Expected<std::vector<VersionSpec>> BareVersions(const Source& source, const Downloads& downloads) {
  std::vector<VersionSpec> versions;
  if (!source.NeedsDownloads()) {
    for (const std::string& name : TRY(source.ChooseVersions({}))) versions.push_back({name});
    return versions;
  }
  for (const Release& release : downloads.releases) {
    if (!IsVersionName(release.version)) return Mistake(kDownloadsIndex, "has a malformed version");
    versions.push_back({.version = release.version, .release = release});
  }
  const size_t most = source.IsCommitRange() ? kMaxCommits : kMaxVersions;
  if (!versions.empty() && versions.size() <= most) return versions;
  return Mistake(source.versions_where, "that is ", versions.size(), " versions, and the limit is ",
                 most);
}

}  // namespace

std::vector<Line> Spec::Files() const {
  std::vector<Line> files;
  if (!has_inline_poc) files.push_back(poc);
  if (edited) files.push_back(edited);
  for (const VersionSpec& each : versions) {
    std::ranges::copy(each.target.Files(), std::back_inserter(files));
  }
  return files;
}

Expected<Spec> ParseSpec(const Node& document, const Path& folder, Source source,
                         Downloads downloads) {
  const TriageFile file = TRY(templates::DecodeTable<TriageFile>(document));
  Spec spec = CommonSpec(file);
  spec.purl = source.request.purl;
  spec.bisect = spec.bisect || source.IsCommitRange();
  spec.folder = folder;
  spec.source = std::move(source);
  spec.downloads = std::move(downloads);
  for (const Node& key : file.target.value_or(Node()).children) {
    spec.target_keys.push_back(Cat(key.key, " = ", AsToml(key)));
  }
  const std::string poc = PocInGuest(spec);
  const Line usual = {file.command ? "" : UsualCommand(spec), file.poc.where};
  if (!file.command && !usual) return Mistake(document.where, "`command` is missing");
  Node with_poc = document;
  with_poc.Replace("{poc}", poc);
  for (VersionSpec& bare : TRY(BareVersions(spec.source, spec.downloads))) {
    bare.command = usual;
    spec.versions.push_back(TRY(ParseVersion(with_poc, spec, std::move(bare))));
  }
  return spec;
}

Expected<Spec> ParseSpec(const Node& document, const Path& folder) {
  Source source = TRY(FindSource(document, folder));
  if (!source.NeedsDownloads()) return ParseSpec(document, folder, std::move(source), {});
  std::optional<Downloads> downloads = TRY(ReadDownloads(folder, source.request));
  if (downloads) return ParseSpec(document, folder, std::move(source), std::move(*downloads));
  return Mistake(document.where,
                 "its downloads are missing; upload the folder that `blastcell triage fetch FILE "
                 "--out FOLDER` writes");
}

}  // namespace blastcell::triage
