#include "jobs/triage/spec.h"

#include <algorithm>

#include "base/text.h"
#include "engine/templates/catalog.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/judge/output_search.h"
#include "jobs/triage/judge/version_names.h"
#include "jobs/triage/triage_file.h"

namespace blastcell::triage {
namespace {

using templates::Fields;
using templates::Mistake;
using templates::Node;

constexpr std::string_view kVersion = "{version}";

// Fit for a shell command, a path and a URL as it is.
bool IsLabel(std::string_view text, size_t longest, std::string_view more) {
  const auto plain = [](unsigned char c) { return c < 128 && isalnum(c) != 0; };
  return !text.empty() && text.size() <= longest && plain(text[0]) &&
         std::ranges::all_of(text, [&](char c) { return plain(c) || more.find(c) != more.npos; });
}

// Nothing stands for false, and an empty line for true.
std::optional<Line> LineIfSet(const FlagOrText& value) {
  if (const Line* line = std::get_if<Line>(&value)) return *line;
  return std::get<bool>(value) ? std::optional(Line{}) : std::nullopt;
}

Status CheckAbsolute(const Line& path) {
  if (path.text.starts_with('/')) return {};
  return Mistake(path.where, "must be an absolute path");
}

Expected<network::Callback> ParseCallback(const Line& line) {
  network::Callback callback{Lower(Trim(line.text))};
  const size_t colon = callback.host.find(':');
  if (colon != std::string::npos || ParseInteger(callback.host)) {
    const int64_t port = ParseInteger(callback.host.substr(colon + 1)).value_or(0);
    if (port < 1 || port > 65535) return Mistake(line.where, "must be HOST, HOST:PORT or PORT");
    callback = {colon == std::string::npos ? "" : callback.host.substr(0, colon),
                static_cast<uint16_t>(port)};
  }
  const std::string name = callback.host.substr(callback.host.starts_with("*.") ? 2 : 0);
  if (!callback.host.empty() && !IsLabel(name, 253, ".-_")) {
    return Mistake(line.where, "must be HOST, HOST:PORT or PORT");
  }
  if (name == "localhost" || name.starts_with("127.")) {
    return Mistake(line.where, "the listener is outside the guest; use a name like cb.example");
  }
  return callback;
}

Status ParseOutputOracles(const OracleTable& table, Oracle& oracle) {
  if (table.output) oracle.output = table.output.text;
  if (table.not_output) oracle.not_output = table.not_output.text;
  if (table.regex) {
    const std::string fault = OutputSearch::FaultOf(table.regex.text);
    if (!fault.empty()) return Mistake(table.regex.where, Printable(fault));
    oracle.regex = table.regex.text;
  }
  if (!table.stream) return {};
  const std::string stream = Lower(Trim(table.stream.text));
  if (stream != "stdout" && stream != "stderr")
    return Mistake(table.stream.where, "must be stdout or stderr");
  if (!oracle.ReadsOutput())
    return Mistake(table.stream.where, "needs output, regex or not_output");
  oracle.stream = stream == "stdout" ? OutputStream::kStdout : OutputStream::kStderr;
  return {};
}

// An image's service runs as the image says: by its entry point, as its user and in its folder.
void RunAsImage(VersionSpec& made) {
  templates::Recipe& target = made.target;
  if (!target.is_image || !target.into.empty()) return;
  made.runs_entry_point = !target.start;
  if (target.start) {
    target.start.text =
        Cat(templates::kImageFolder, "/enter sh -c ", ShellQuote(target.start.text));
    return;
  }
  target.start = {Cat(templates::kImageFolder, "/start"), target.archive.where};
  if (!target.ready) target.ready = {Cat(templates::kImageFolder, "/ready"), target.archive.where};
}

Status ParseOracle(const Node& node, VersionSpec& made) {
  const OracleTable table = TRY(templates::DecodeTable<OracleTable>(node));
  Oracle& oracle = made.oracle;
  if (table.callback) {
    made.callback = TRY(ParseCallback(table.callback));
    const uint16_t port = made.callback->port;
    oracle.callback = made.callback->host + (port != 0 ? Cat(":", port) : "");
  }
  if (table.file) {
    TRY(CheckAbsolute(table.file));
    oracle.file = table.file.text;
  }
  TRY(ParseOutputOracles(table, oracle));
  if (table.exit_status) oracle.exit_status = static_cast<int>(*table.exit_status);
  if (table.dns) {
    const network::Callback name = TRY(ParseCallback(table.dns));
    if (name.port != 0) return Mistake(table.dns.where, "must be a name, such as *.cb.example");
    oracle.dns = name.host;
  }
  if (table.command) oracle.command = table.command.text;
  made.oracle_command_where = table.command.where;
  if (const std::optional<Line> crash = LineIfSet(table.crash)) {
    oracle.crash = true;
    if (*crash) oracle.crash = crash->text;
  }
  if (table.hang) oracle.hang = true;
  if (!oracle.file && !oracle.ReadsOutput() && !oracle.exit_status && !oracle.command &&
      !oracle.callback && !oracle.dns && !oracle.hang && !oracle.crash) {
    return Mistake(node.where,
                   "needs one of file, output, regex, not_output, exit_status, command, callback, "
                   "dns, crash and hang");
  }
  return {};
}

Status CheckCommonKeys(const TriageFile& file) {
  for (const Line& line : {file.id, file.cve}) {
    if (line && !IsLabel(line.text, 64, "._-")) {
      return Mistake(line.where, "has up to 64 letters, digits, dots, dashes and underscores");
    }
  }
  const std::string& purl = file.purl.text;
  if (file.purl && (!purl.starts_with("pkg:") || !IsLabel(purl, 200, ":/._-+%") ||
                    purl.find('/') == std::string::npos)) {
    return Mistake(file.purl.where,
                   "must be a package URL without a version, such as pkg:pypi/jinja2");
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
            .purl = file.purl.text,
            .poc = file.poc,
            .edited = file.edited,
            .attempts = file.attempts,
            .parallel = file.parallel,
            .timeout = std::chrono::seconds(file.timeout),
            .keep = std::chrono::hours(file.keep_hours),
            .user = file.user ? file.user.text : templates::kGuestUser,
            .restart = file.restart,
            .strace = file.strace,
            .trace = file.trace};
  for (const auto& [from, to] : file.replace) spec.replace.emplace_back(from, to);
  if (file.settle) spec.settle = std::chrono::seconds(*file.settle);
  if (const auto peer = LineIfSet(file.peer)) spec.peer = *peer ? peer->text : "base";
  return spec;
}

// Oldest first.
Expected<std::vector<std::string>> ParseVersionNames(const Node& document, const TriageFile& file) {
  if (file.versions && file.versions->kind == Node::Kind::kOther) {
    return Mistake(file.versions->where, "put each version in quotes");
  }
  std::vector<std::string> names;
  for (const Line& line : Fields(document).Texts("versions")) {
    const std::string name(Trim(line.text));
    if (!IsLabel(name, 64, ".-_+~:")) {
      return Mistake(line.where,
                     "a version is in quotes, and has up to 64 letters, digits and .-_+~:");
    }
    if (std::ranges::count(names, name) > 0) return Mistake(line.where, name, " is listed twice");
    names.push_back(name);
  }
  if (names.empty() || names.size() > kMaxVersions) {
    return Mistake(file.versions ? file.versions->where : document.where,
                   "`versions` must list 1 to ", kMaxVersions, " versions");
  }
  SortVersions(names, file.purl.text);
  return names;
}

// Puts the packages that all versions have in a step of their own, and reads the version from a
// pinned package or kernel if the file does not say how.
void SplitPackages(const Node& unfilled, VersionSpec& made) {
  templates::Recipe& target = made.target;
  Fields raw(unfilled);
  const std::vector<Line> written = raw.Texts("packages");
  std::vector<Line> common, own;
  for (size_t i = 0; i < written.size(); ++i) {
    const Line& package = target.packages[0][i];
    (written[i].text.find(kVersion) == std::string::npos ? common : own).push_back(package);
    if (!target.version && written[i].text.ends_with(Cat("=", kVersion))) {
      target.version = {"dpkg-query -W -f '${Version}' " + Split(package.text, '=')[0],
                        package.where};
    }
  }
  if (!target.version && !target.HasKernelFile() &&
      raw.Text("kernel").text.find(kVersion) != std::string::npos) {
    target.version = {"uname -r", target.kernel.where};
  }
  for (const Line& package : own.empty() && target.copies.empty() ? common : own) {
    made.own_packages.push_back(Split(package.text, '=')[0]);
  }
  target.packages = {common, own};
  std::erase_if(target.packages, [](const auto& group) { return group.empty(); });
}

Expected<VersionSpec> ParseVersion(Node document, const TriageFile& unfilled,
                                   const std::string& version, const Path& folder) {
  document.Replace(kVersion, version);
  const std::string poc = templates::InputName(unfilled.poc.text);
  // The trailing name of a file stays, since interpreters go by it.
  const bool is_folder = std::filesystem::is_directory(folder / poc);
  document.Replace("{poc}",
                   is_folder ? kPocFolder : ShellQuote(Cat(kPocFolder, "/", Path(poc).filename())));

  const TriageFile file = TRY(templates::DecodeTable<TriageFile>(document));
  TRY(CheckCommonKeys(file));
  const std::optional<Line> absent = LineIfSet(file.absent);
  VersionSpec made{.version = version,
                   .build = file.build,
                   .command = file.command,
                   .answers = templates::TextsOf(file.answers),
                   .health = file.health,
                   .collect = templates::TextsOf(file.collect),
                   .try_absent = absent.has_value(),
                   .absent = absent.value_or(Line{})};
  for (const Line& path : file.collect) TRY(CheckAbsolute(path));
  if (!file.target) return Mistake(document.where, "the table [target] is missing");
  if (!file.oracle) return Mistake(document.where, "the table [oracle] is missing");
  TRY(ParseOracle(*file.oracle, made));
  made.target = TRY(templates::ParseRecipe(*file.target, false));
  made.target.name = Cat(unfilled.id.text, "@", version);
  made.target.folder = folder;
  SplitPackages(*unfilled.target, made);
  RunAsImage(made);
  return made;
}

}  // namespace

std::vector<Line> Spec::Files() const {
  std::vector<Line> files = {poc};
  if (edited) files.push_back(edited);
  for (const VersionSpec& each : versions) {
    std::ranges::copy(each.target.Files(), std::back_inserter(files));
  }
  return files;
}

Expected<Spec> ParseSpec(const Node& document, const Path& folder) {
  const TriageFile file = TRY(templates::DecodeTable<TriageFile>(document));
  const std::vector<std::string> names = TRY(ParseVersionNames(document, file));
  Spec spec = CommonSpec(file);
  for (const std::string& name : names) {
    VersionSpec version = TRY(ParseVersion(document, file, name, folder));
    spec.versions.push_back(std::move(version));
  }
  return spec;
}

}  // namespace blastcell::triage
