#pragma once
#include <string>
#include <vector>

#include "base/clock.h"
#include "engine/templates/document.h"

// A template file (docs/templates.md), checked but not yet built.
namespace blastcell::templates {

// In a root that came from an image: the scripts that tools/unpack_archive.py describes.
inline constexpr char kImageFolder[] = "/.image";

inline constexpr size_t kMaxDescriptionBytes = 1000;

struct Copy {
  Line source;  // As written.
  std::string target;
};

// A step that a job adds to what a file says.
struct ToolStep {
  std::string label;
  std::vector<std::string> packages;                // Debian's, which are installed first.
  std::vector<std::pair<Path, std::string>> files;  // On the host, and where they go in the guest.
  Line command;
  bool is_setup = false;  // It may reach the hosts in `allow`.
};

struct Recipe {
  std::string name;
  std::string description;
  Line parent = {"base", "template"};
  Line kernel;   // A Debian package or a file.
  Line archive;  // `rootfs` or `image`.
  bool is_image = false;
  std::string into;   // Where the archive goes; empty for the root.
  std::string board;  // Empty: as the parent.
  uint32_t cpus = 0;  // 0: as the parent, like the next two.
  uint32_t memory_mb = 0;
  uint64_t disk_mb = 0;
  std::string disk_where;
  std::vector<std::vector<Line>> packages;  // Each group is one step.
  std::vector<ToolStep> before_copies;
  std::vector<Copy> copies;
  std::vector<ToolStep> before_setup;
  std::vector<std::string> env;  // NAME=VALUE
  std::vector<Line> setup;
  std::vector<std::string> allow;  // For `setup` only.
  Line start;
  Line ready;
  std::vector<Line> warmup;
  Line version;
  Millis uptime{};         // At least so much, when it is frozen.
  Millis timeout = 30min;  // Of each command.
  Millis ready_timeout = 5min;
  Path folder;  // Holds the files that it names, each under its InputName.

  [[nodiscard]] bool HasKernelFile() const;
  [[nodiscard]] std::vector<Line> Files() const;  // Every path that it names, as written.
};

Status CheckTemplateName(std::string_view name);

Expected<Recipe> ParseRecipe(const Node& table);
// For a table without a `name`, of which the caller may have read some keys of its own.
Expected<Recipe> ParseUnnamedRecipe(Fields& fields, const std::string& where);

}  // namespace blastcell::templates
