#include "jobs/triage/spec.h"

#include <algorithm>

#include "base/text.h"
#include "engine/templates/catalog.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/versions.h"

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

Line Required(Fields& fields, const Node& table, const std::string& key) {
  Line line = fields.Text(key);
  if (!line) fields.Refuse(table.where, Cat("`", key, "` is missing"));
  return line;
}

// A key that is true, false or a text. Nothing stands for false, and an empty line for true.
std::optional<Line> FlagOrText(Fields& fields, const std::string& key, bool fallback) {
  const Node* node = fields.Find(key);
  if (node != nullptr && node->kind != Node::Kind::kFlag) return fields.Text(key);
  return fields.Flag(key, fallback) ? std::optional(Line{}) : std::nullopt;
}

std::optional<network::Callback> ReadCallback(Fields& fields) {
  const Line line = fields.Text("callback");
  if (!line) return std::nullopt;
  network::Callback callback{Lower(Trim(line.text))};
  const size_t colon = callback.host.find(':');
  if (colon != std::string::npos || ParseInteger(callback.host)) {
    const int64_t port = ParseInteger(callback.host.substr(colon + 1)).value_or(0);
    if (port < 1 || port > 65535) fields.Refuse(line.where, "must be HOST, HOST:PORT or PORT");
    callback = {colon == std::string::npos ? "" : callback.host.substr(0, colon),
                static_cast<uint16_t>(port)};
  }
  const std::string name = callback.host.substr(callback.host.starts_with("*.") ? 2 : 0);
  if (!callback.host.empty() && !IsLabel(name, 253, ".-_")) {
    fields.Refuse(line.where, "must be HOST, HOST:PORT or PORT");
  }
  if (name == "localhost" || name.starts_with("127.")) {
    fields.Refuse(line.where, "the listener is outside the guest; use a name like cb.example");
  }
  return callback;
}

Expected<Oracle> ParseOracle(const Node& table) {
  Fields fields(table);
  Oracle oracle{fields.Text("file"), fields.Text("output"), fields.Text("command"),
                ReadCallback(fields), fields.Flag("hang", false)};
  if (const auto crash = FlagOrText(fields, "crash", false)) oracle.crash = crash->text;
  if (oracle.file && !oracle.file.text.starts_with('/')) {
    fields.Refuse(oracle.file.where, "must be an absolute path");
  }
  if (!oracle.file && !oracle.output && !oracle.command && !oracle.callback && !oracle.hang &&
      !oracle.crash) {
    fields.Refuse(table.where, "needs one of file, output, command, callback, crash and hang");
  }
  TRY(fields.Finish());
  return oracle;
}

// The keys that are the same for every version.
void ReadCommon(Fields& fields, const Node& document, Spec& spec) {
  const Line id = Required(fields, document, "id");
  const Line cve = fields.Text("cve");
  for (const Line& line : {id, cve}) {
    if (line && !IsLabel(line.text, 64, "._-")) {
      fields.Refuse(line.where, "has up to 64 letters, digits, dots, dashes and underscores");
    }
  }
  spec.id = id.text;
  spec.cve = Lower(cve.text).starts_with("cve-") ? "CVE" + cve.text.substr(3) : cve.text;
  const Line purl = fields.Text("purl");
  if (purl && (!purl.text.starts_with("pkg:") || !IsLabel(purl.text, 200, ":/._-+%") ||
               purl.text.find('/') == std::string::npos)) {
    fields.Refuse(purl.where, "must be a package URL without a version, such as pkg:pypi/jinja2");
  }
  spec.purl = purl.text;
  spec.poc = Required(fields, document, "poc");
  spec.edited = fields.Text("edited");
  spec.replace = fields.Pairs("replace");
  for (const auto& [from, to] : spec.replace) {
    if (from.empty()) fields.Refuse(to.where, "cannot replace an empty text");
  }
  spec.attempts = fields.Integer("attempts", 20, 1, kMaxAttempts);
  spec.parallel = fields.Integer("parallel", 0, 1, 64);
  spec.timeout = std::chrono::seconds(fields.Integer("timeout", 60, 1, 86400));
  if (const int64_t settle = fields.Integer("settle", -1, 0, 3600); settle >= 0) {
    spec.settle = std::chrono::seconds(settle);
  }
  spec.keep = std::chrono::hours(fields.Integer("keep_hours", 7 * 24, 0, 366 * 24));
  const Line user = fields.Text("user");
  if (user && !IsLabel(user.text, 32, "._-")) fields.Refuse(user.where, "is not an account's name");
  spec.user = user ? user.text : templates::kGuestUser;
  if (const auto peer = FlagOrText(fields, "peer", false)) spec.peer = *peer ? peer->text : "base";
  spec.restart = fields.Flag("restart", false);
  spec.strace = fields.Flag("strace", false);
  spec.trace = fields.Flag("trace", true);
}

// Puts the packages that all versions have in a step of their own, and reads the version from a
// pinned package or kernel if the file does not say how.
void SplitPackages(const Node& unfilled, Case& made) {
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

Expected<Case> ParseCase(const Node& unfilled, const std::string& version, const Spec& spec,
                         const Path& folder) {
  Node document = unfilled;
  document.Replace(kVersion, version);
  const std::string poc = templates::InputName(spec.poc.text);
  // The trailing name of a file stays, since interpreters go by it.
  const bool is_folder = std::filesystem::is_directory(folder / poc);
  document.Replace("{poc}",
                   is_folder ? kPocFolder : ShellQuote(Cat(kPocFolder, "/", Path(poc).filename())));

  Fields fields(document);
  Spec same;
  ReadCommon(fields, document, same);
  fields.Find("versions");
  Case made{.version = version,
            .build = fields.Text("build"),
            .command = Required(fields, document, "command"),
            .health = fields.Text("health")};
  for (const Line& path : fields.Texts("collect")) {
    if (!path.text.starts_with('/')) fields.Refuse(path.where, "must be an absolute path");
    made.collect.push_back(path.text);
  }
  const std::optional<Line> absent = FlagOrText(fields, "absent", true);
  made.try_absent = absent.has_value();
  made.absent = absent.value_or(Line{});
  const Node* target = fields.Find("target");
  const Node* oracle = fields.Find("oracle");
  if (target == nullptr) fields.Refuse(document.where, "the table [target] is missing");
  if (oracle == nullptr) fields.Refuse(document.where, "the table [oracle] is missing");
  TRY(fields.Finish());

  made.oracle = TRY(ParseOracle(*oracle));
  made.target = TRY(templates::ParseRecipe(*target, false));
  made.target.name = Cat(spec.id, "@", version);
  made.target.folder = folder;
  SplitPackages(*Fields(unfilled).Find("target"), made);
  return made;
}

}  // namespace

std::vector<Line> Spec::Files() const {
  std::vector<Line> files = {poc};
  if (edited) files.push_back(edited);
  for (const Case& each : cases) std::ranges::copy(each.target.Files(), std::back_inserter(files));
  return files;
}

Expected<Spec> ParseSpec(const Node& document, const Path& folder) {
  Spec spec;
  Fields fields(document);
  ReadCommon(fields, document, spec);
  std::vector<std::string> versions;
  const Node* listed = fields.Find("versions");
  if (listed != nullptr && listed->kind == Node::Kind::kOther) {
    return Mistake(listed->where, "put each version in quotes");
  }
  for (const Line& line : fields.Texts("versions")) {
    const std::string version(Trim(line.text));
    if (!IsLabel(version, 64, ".-_+~:")) {
      return Mistake(line.where,
                     "a version is in quotes, and has up to 64 letters, digits and .-_+~:");
    }
    if (std::ranges::count(versions, version) > 0)
      return Mistake(line.where, version, " is listed twice");
    versions.push_back(version);
  }
  if (versions.empty() || versions.size() > kMaxVersions) {
    TRY(ParseCase(document, "0", spec, folder));  // Perhaps the key is misspelt.
    return Mistake(listed != nullptr ? listed->where : document.where, "`versions` must list 1 to ",
                   kMaxVersions, " versions");
  }
  SortVersions(versions);
  for (const std::string& version : versions) {
    spec.cases.push_back(TRY(ParseCase(document, version, spec, folder)));
  }
  return spec;
}

}  // namespace blastcell::triage
