#pragma once
#include <string>
#include <vector>

#include "base/clock.h"
#include "engine/templates/document.h"

// A template file (docs/templates.md), checked but not yet built.
namespace blastcell::templates {

// In a root that came from an image: the scripts that tools/unpack_archive.py describes.
inline constexpr char kImageFolder[] = "/.image";

struct Copy {
  Line source;  // As written.
  std::string target;
};

struct Recipe {
  std::string name;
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
  std::vector<Copy> copies;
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

// Without `named`, the table may not have a `name`: the caller gives one.
Expected<Recipe> ParseRecipe(const Node& table, bool named);

}  // namespace blastcell::templates
