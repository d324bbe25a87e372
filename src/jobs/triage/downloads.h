#pragma once
#include "base/files.h"
#include "codec/describe.h"

// What a triage needs from registries and repositories. It is downloaded beforehand
// (fetch/targets.h), and comes among the inputs. The job itself asks none of them.
namespace blastcell::triage {

inline constexpr char kDownloadsIndex[] = ".downloads/index.json";  // A Downloads.

// Where a target's versions come from. With kFile, the triage file installs them by itself.
enum class SourceKind { kFile, kPackage, kGit, kImage, kDockerfile, kCompose };
BOOST_DESCRIBE_ENUM(SourceKind, kFile, kPackage, kGit, kImage, kDockerfile, kCompose)

// Each text may still have `{version}` in it.
struct DownloadRequest {
  SourceKind kind = SourceKind::kFile;
  std::string name;  // The repository, the image, or the path of the Dockerfile or compose file.
  std::string purl;
  std::vector<std::string> versions;      // As written, with ranges.
  std::vector<std::string> env;           // NAME=VALUE, for a Dockerfile or compose file.
  std::vector<std::string> requirements;  // Of the PoC: package URLs.

  [[nodiscard]] std::string Key() const;
};
BOOST_DESCRIBE_STRUCT(DownloadRequest, (), (kind, name, purl, versions, env, requirements))

struct DownloadedFile {
  std::string name;  // For the tool that installs it.
  std::string sha256;

  [[nodiscard]] std::string InputName() const { return ".downloads/" + sha256; }

  static void Annotate(codec::Notes<DownloadedFile>& notes) {
    notes(&DownloadedFile::sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(DownloadedFile, (), (name, sha256))

// What was installed as one version.
struct Origin {
  std::string name;
  std::optional<std::string> date;
  std::vector<std::string> dependencies;

  static void Annotate(codec::Notes<Origin>& notes) {
    notes.Name("TriageOrigin");
    notes(&Origin::name)
        .About("A package URL, a commit's hash, an image and its digest, or a file.");
    notes(&Origin::date).About("The day of the release or the commit.");
    notes(&Origin::dependencies).About("The packages or images that came with it.");
  }
};
BOOST_DESCRIBE_STRUCT(Origin, (), (name, date, dependencies))

struct Release {
  std::string version;
  Origin origin;
  std::string identity;  // Equal for two releases with the same content.
  std::vector<DownloadedFile> files;
  std::string error;  // Why it cannot be installed.

  static void Annotate(codec::Notes<Release>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Release, (), (version, origin, identity, files, error))

struct Downloads {
  std::string key;                // Of the request.
  std::vector<Release> releases;  // Oldest first.
  // What all releases share: a repository's objects or a compiler, and Debian's packages.
  std::vector<DownloadedFile> common;
  std::vector<std::string> packages;
  // The same for the PoC.
  std::vector<DownloadedFile> required;
  std::vector<std::string> required_packages;
  std::string repository;          // Without a login.
  std::vector<std::string> notes;  // For the reader of the report.

  [[nodiscard]] std::vector<DownloadedFile> AllFiles() const;

  static void Annotate(codec::Notes<Downloads>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Downloads, (),
                      (key, releases, common, packages, required, required_packages, repository,
                       notes))

// Those in `folder`, if they were made for this request.
Expected<std::optional<Downloads>> ReadDownloads(const Path& folder,
                                                 const DownloadRequest& request);

}  // namespace blastcell::triage
