#pragma once
#include <string>
#include <vector>

#include "engine/templates/document.h"

// The files that a template file or a triage file names.
namespace blastcell::templates {

// Where a path that a file names is found among a job's inputs. One that stays below the file's
// folder keeps its name, and "." becomes empty. No path leads out of the inputs.
std::string InputName(std::string_view written);
// That file or folder; a missing one is a mistake of the line that names it.
Expected<Path> FindInput(const Path& folder, const Line& written);

// The document that a job's option `file` names among its inputs.
Expected<Node> ReadInputDocument(const Path& inputs, const std::string& name);

// What a client uploads for `file` and the paths that it names: inputs' names, and local paths.
Expected<std::vector<std::pair<std::string, Path>>> LocalInputs(const Path& file,
                                                                const std::vector<Line>& written);

// An upload holds a copy of what each link leads to. This input says which of them were links: each
// one's name among the inputs and its text, all ending in NUL.
inline constexpr char kLinksInput[] = ".links";
std::string ListLinks(const std::vector<std::pair<std::string, Path>>& inputs);
// Those below `source`, relative to it, whose text leads to something else below it.
std::vector<std::pair<std::string, std::string>> LinksWithin(const Path& inputs,
                                                             const Line& source);

// The files and folders below `root`, relative to it and sorted. Empty for a file.
Expected<std::vector<std::string>> ListTree(const Path& root);
// Changes with any name, content or execute bit in a file or folder.
Expected<std::string> HashTree(const Path& root);
bool IsExecutable(const Path& file);

}  // namespace blastcell::templates
