#pragma once
#include <functional>
#include <string>
#include <vector>

#include "engine/sandbox/guest.h"
#include "engine/templates/document.h"

// What a build does inside a guest.
namespace blastcell::templates {

// Who watches a build. Once `cancelled` is true, the build ends with kConflict.
struct Watcher {
  Progress progress = NoProgress;
  std::function<bool()> cancelled = [] { return false; };
};

// Runs a line of a file as root, shows its first 200 lines of output, and returns the last 64 KiB
// of its standard output. Any ending but success is a mistake of that line, quoting its last words.
Expected<std::string> RunLine(sandbox::Sandbox& guest, const Line& line, Millis timeout,
                              const Watcher& watcher, const std::vector<std::string>& env = {});

// A file, or a folder's content. Only the execute bit of the modes is kept.
Status CopyIn(sandbox::Sandbox& guest, const Path& source, const std::string& target,
              const std::string& owner = "root");

// The end of a guest's output, fit for a message.
std::string LastWords(std::string_view output);

}  // namespace blastcell::templates
