#include "jobs/triage/source.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/for_re2.h"
#include "base/text.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/judge/version_names.h"
#include "jobs/triage/judge/version_range.h"
#include "jobs/triage/label.h"

namespace blastcell::triage {
namespace {

using templates::Fields;
using templates::Line;
using templates::Mistake;
using templates::Node;

bool HasRegistry(std::string_view purl) {
  static const RE2 kKnown(
      "pkg:(pypi/[^/]+|npm/(%40[^/]+/)?[^/]+|maven/[^/]+/[^/]+|golang/.+|deb/debian/[^/]+)");
  return RE2::FullMatch(ForRe2(purl), kKnown);
}

constexpr char kRegistries[] =
    "pkg:pypi/NAME, pkg:npm/NAME, pkg:maven/GROUP/NAME, pkg:golang/MODULE or pkg:deb/debian/NAME";

bool HasVersionMark(const Node& node) {
  return (node.key + node.text).find(kVersionMark) != std::string::npos ||
         std::ranges::any_of(node.children, HasVersionMark);
}

Status ReadVersions(const Node& document, const TriageFile& file, Source& source) {
  if (!file.versions) return Mistake(document.where, "`versions` is missing");
  source.versions_where = file.versions->where;
  if (file.versions->kind == Node::Kind::kOther)
    return Mistake(source.versions_where, "put each version in quotes");
  std::vector<std::string>& names = source.request.versions;
  for (const Line& line : Fields(document).Texts("versions")) {
    std::string name(Trim(line.text));
    const bool stands_alone = file.versions->kind == Node::Kind::kText;
    if (stands_alone && IsNumbered(name) && name.ends_with(".x")) name.back() = '*';
    const bool is_commits =
        source.request.kind == SourceKind::kGit && name.find("..") != std::string::npos;
    if (!is_commits && !VersionRange::Parse(name) && !IsVersionName(name)) {
      return Mistake(line.where,
                     "a version is in quotes, and has up to 64 letters, digits and .-_+~: "
                     "A range is written as \">=2.1,<3.1\"");
    }
    if (name.find("..") != std::string::npos &&
        (!is_commits || file.versions->children.size() > 1)) {
      return Mistake(line.where, "good..bad stands alone, and needs `git` in [target]");
    }
    if (std::ranges::count(names, name) > 0) return Mistake(line.where, name, " is listed twice");
    names.push_back(name);
  }
  if (!names.empty() && names.size() <= kMaxVersions) return {};
  return Mistake(source.versions_where, "`versions` must list 1 to ", kMaxVersions, " versions");
}

// As opposed to an archive's path. It needs a tag or a digest, so that a mistyped path is never
// looked for in a registry.
bool IsImageName(const std::string& written, const std::string& version, const Path& folder) {
  static const RE2 kName(R"([a-zA-Z0-9][\w./:-]*(:\w[\w.-]*|@sha256:[0-9a-f]{64}))");
  static const RE2 kArchive(R"((?i).*\.(tar|tgz|gz|bz2|xz|zst|oci))");
  const std::string name =
      ReplaceAll(written, kVersionMark, IsVersionName(version) ? version : "1");
  return RE2::FullMatch(name, kName) && !RE2::FullMatch(name, kArchive) && !Exists(folder / name);
}

// The triage file goes into the evidence as it is. A token may stand in place of a user's name.
bool HasLogin(std::string_view address) {
  static const RE2 kLogin(R"((?i)^(https?://[^/]*|\w+://[^/]*:[^/]*)@)");
  return RE2::PartialMatch(ForRe2(Trim(address)), kLogin);
}

Status ReadNamedSource(Fields& target, Source& source) {
  using enum SourceKind;
  for (const SourceKind kind : {kGit, kDockerfile, kCompose}) {
    const Line line = target.Text(codec::WordFor(kind));
    if (!line) continue;
    if (source.request.kind != kFile || target.Find("image") != nullptr ||
        target.Find("rootfs") != nullptr) {
      return Mistake(line.where, "give only one of git, dockerfile, compose, image and rootfs");
    }
    if (kind == kGit && line.text.find(kVersionMark) != std::string::npos) {
      return Mistake(line.where, "all versions come from one repository");
    }
    if (kind == kGit && HasLogin(line.text)) {
      return Mistake(line.where,
                     "the evidence would show this login; give it to git's credential helper");
    }
    source.request.kind = kind;
    source.request.name = Trim(line.text);
    source.where = line.where;
  }
  return {};
}

// Unless the file says, that is so when it has no other way to get at its versions.
bool InstallsPackage(const Node& document, const TriageFile& file, Fields& target,
                     const Source& source) {
  const auto has = [&](const char* key) { return target.Find(key) != nullptr; };
  const bool is_one = source.request.versions.size() == 1;
  // Such a file may have forgotten its {version}, and the PoC would not meet the registry's.
  const bool may_install =
      has("copy") || has("packages") || has("setup") || has("template") || (is_one && has("start"));
  const bool has_own =
      has("image") || has("rootfs") || has("kernel") || (may_install && !source.HasRanges());
  return target.Flag("install", !file.target || (HasRegistry(source.request.purl) && !has_own &&
                                                 !HasVersionMark(document)));
}

// A bare name is of the PoC's own language.
Status ReadRequirements(const TriageFile& file, Source& source) {
  static const RE2 kPython(R"((?i)\bpython[\d.]*\b|\bpytest\b|\.py\b)");
  static const RE2 kNode(R"((?i)\bnode(js)?\b|\.[cm]?js\b)");
  static const RE2 kJava(R"((?i)\bjava\b)");
  static const RE2 kOther(R"(pkg:(pypi|npm|maven)/[^\s].*)");
  static const RE2 kDebian(
      R"(pkg:deb/(?:debian/)?([a-z0-9][a-z0-9+.-]*[a-z0-9+])(?:[@=]([\w.+~:-]+))?)");
  const std::string hints = Cat(file.command.text, ' ', file.poc.text);
  const char* usual = RE2::PartialMatch(hints, kPython) ? "pkg:pypi/"
                      : RE2::PartialMatch(hints, kNode) ? "pkg:npm/"
                      : RE2::PartialMatch(hints, kJava) ? "pkg:maven/"
                                                        : "pkg:deb/debian/";
  for (const Line& line : file.requires_) {
    source.requires_where = line.where;
    const std::string_view written = Trim(line.text);
    const std::string purl = Cat(written.starts_with("pkg:") ? "" : usual, written);
    if (std::string name, version; RE2::FullMatch(purl, kDebian, &name, &version)) {
      source.required_packages.push_back(version.empty() ? name : Cat(name, '=', version));
    } else if (RE2::FullMatch(purl, kOther)) {
      source.request.requirements.push_back(purl);
    } else {
      return Mistake(line.where, Printable(written),
                     " is not a package of PyPI, npm, Maven or Debian");
    }
  }
  return {};
}

}  // namespace

Expected<std::string> ParsePurl(const Line& line) {
  static const RE2 kParts("(?i)pkg:/*([a-z]+)/(.+)");
  std::string type, name;
  if (!line) return "";
  if (!RE2::FullMatch(ForRe2(Trim(line.text)), kParts, &type, &name)) type.clear();
  if (name.starts_with('@')) name.replace(0, 1, "%40");
  type = Lower(type);
  const std::string purl =
      Cat("pkg:", type, '/', type == "maven" ? ReplaceAll(name, ":", "/") : name);
  if (!type.empty() && IsLabel(purl, 200, ":/._-+%~")) return purl;
  return Mistake(line.where, "must be a package URL without a version, such as pkg:pypi/jinja2");
}

bool Source::HasRanges() const {
  return std::ranges::any_of(request.versions, [](const std::string& name) {
    return VersionRange::Parse(name).has_value();
  });
}

bool Source::IsCommitRange() const {
  return request.kind == SourceKind::kGit && request.versions[0].find("..") != std::string::npos;
}

bool Source::IsPackageOf(std::string_view type) const {
  return request.kind == SourceKind::kPackage && request.purl.starts_with(Cat("pkg:", type, '/'));
}

bool Source::AsksOnlyRegistries() const {
  return request.kind == SourceKind::kFile || request.kind == SourceKind::kPackage;
}

bool Source::NeedsDownloads() const {
  return HasRanges() || !request.requirements.empty() ||
         (request.kind != SourceKind::kFile && !IsPackageOf("deb"));
}

Expected<std::vector<std::string>> Source::ChooseVersions(
    const std::vector<std::string>& listed) const {
  std::vector<std::string> chosen;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(chosen, name) == 0) chosen.push_back(name);
  };
  for (const std::string& written : request.versions) {
    const std::optional<VersionRange> range = VersionRange::Parse(written);
    if (!range) {
      add(written);
      continue;
    }
    std::vector<std::string> all;
    std::ranges::copy_if(listed, std::back_inserter(all), [](const std::string& name) {
      return IsVersionName(name) && IsNumbered(name);
    });
    SortVersions(all, request.purl);
    const auto has = [&](const std::string& name) { return range->Has(name, request.purl); };
    if (std::ranges::none_of(all, has)) {
      return Mistake(versions_where, "no release is in ", written,
                     all.empty() ? "" : Cat("; they go from ", all.front(), " to ", all.back()));
    }
    for (const std::string& name : all) {
      if (has(name)) add(name);
    }
  }
  if (chosen.size() > kMaxVersions) {
    return Mistake(versions_where, "that is ", chosen.size(), " versions, and the limit is ",
                   kMaxVersions);
  }
  SortVersions(chosen, request.purl);
  return chosen;
}

Expected<Source> FindSource(const Node& document, const Path& folder) {
  using enum SourceKind;
  const TriageFile file = TRY(templates::DecodeTable<TriageFile>(document));
  const Node table = file.target.value_or(Node());
  Fields target(table);
  Source source{.where = file.purl.where};
  DownloadRequest& request = source.request;
  request.purl = TRY(ParsePurl(file.purl));
  TRY(ReadNamedSource(target, source));
  TRY(ReadVersions(document, file, source));
  TRY(ReadRequirements(file, source));
  if (const Line image = target.Text("image");
      image && IsImageName(image.text, request.versions[0], folder)) {
    request.kind = kImage;
    request.name = image.text;
    source.where = image.where;
  }
  if (request.kind == kFile && InstallsPackage(document, file, target, source)) {
    if (!file.purl) return Mistake(document.where, "give a `purl`, or the table [target]");
    if (!HasRegistry(request.purl))
      return Mistake(file.purl.where, "the lab installs only ", kRegistries,
                     "; for others, write a [target]");
    request.kind = kPackage;
  }
  if (source.HasRanges() && request.kind != kImage && request.kind != kGit &&
      !HasRegistry(request.purl)) {
    return Mistake(source.versions_where, "a range needs `git`, an image's name, or one of ",
                   kRegistries, " as the `purl`");
  }
  if (request.kind == kDockerfile || request.kind == kCompose) {
    for (const auto& [name, value] : target.Pairs("env"))
      request.env.push_back(Cat(name, '=', value.text));
  }
  return source;
}

}  // namespace blastcell::triage
