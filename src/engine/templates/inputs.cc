#include "engine/templates/inputs.h"

#include <algorithm>
#include <map>

#include "base/hash.h"
#include "base/text.h"

namespace blastcell::templates {

namespace fs = std::filesystem;

std::string InputName(std::string_view written) {
  std::string name = Path(written).lexically_normal();
  while (name.size() > 1 && name.ends_with('/')) name.pop_back();
  if (name == ".") return "";
  if (!name.starts_with('/') && name != ".." && !name.starts_with("../")) return name;
  const std::string last = Path(name).filename();
  return Cat(".outside/", Sha256(name).substr(0, 16), "/",
             last.empty() || last == ".." ? "_" : last);
}

Expected<Path> FindInput(const Path& folder, const Line& written) {
  const std::string name = InputName(written.text);
  const Path path = name.empty() ? folder : folder / name;
  if (Exists(path)) return path;
  return Mistake(written.where, Printable(written.text), " does not exist");
}

Expected<Node> ReadInputDocument(const Path& inputs, const std::string& name) {
  if (name.empty() || name.find('/') != std::string::npos) {
    return Fail(Fault::kBadInput, "the option `file` must name a file at the top of the upload");
  }
  return ReadDocument(inputs / name, Printable(name));
}

Expected<std::vector<std::pair<std::string, Path>>> LocalInputs(const Path& file,
                                                                const std::vector<Line>& written) {
  const Path folder = fs::absolute(file).parent_path();
  std::map<std::string, Path> named = {{file.filename(), file}};
  for (const Line& line : written) {
    if (!Exists(folder / line.text)) {
      return Mistake(line.where, Printable(line.text), " does not exist in ", folder);
    }
    named[InputName(line.text)] = folder / line.text;
  }
  std::vector<std::pair<std::string, Path>> inputs;
  for (const auto& entry : named) {
    const auto holds_it = [&name = entry.first](const auto& outer) {
      return outer.first.empty() ? !name.starts_with(".outside/")
                                 : name.starts_with(outer.first + "/");
    };
    if (std::ranges::none_of(inputs, holds_it)) inputs.emplace_back(entry);
  }
  return inputs;
}

std::string ListLinks(const std::vector<std::pair<std::string, Path>>& inputs) {
  std::string list;
  for (const auto& [name, root] : inputs) {
    for (const std::string& below : ListTree(root).value_or(std::vector<std::string>())) {
      std::error_code no_link;
      const Path text = fs::read_symlink(root / below, no_link);
      if (!no_link) list += Cat((Path(name) / below).native(), '\0', text.native(), '\0');
    }
  }
  return list;
}

std::vector<std::pair<std::string, std::string>> LinksWithin(const Path& inputs,
                                                             const Line& source) {
  const std::vector<std::string> words =
      Split(ReadFile(inputs / kLinksInput, 64 << 20).value_or(""), '\0');
  const std::string name = InputName(source.text);
  const std::string prefix = name.empty() ? "" : name + '/';
  const auto stays_within = [](const Path& path) {
    return path.is_relative() && !path.empty() && *path.lexically_normal().begin() != "..";
  };
  std::vector<std::pair<std::string, std::string>> links;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (!words[i].starts_with(prefix)) continue;
    const Path link = words[i].substr(prefix.size());
    if (stays_within(link) && stays_within(link.parent_path() / words[i + 1]))
      links.emplace_back(link, words[i + 1]);
  }
  return links;
}

Expected<std::vector<std::string>> ListTree(const Path& root) {
  std::vector<std::string> names;
  std::error_code error;
  if (!fs::is_directory(root, error)) return names;
  for (fs::recursive_directory_iterator entry(root, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().lexically_relative(root));
  }
  if (error) return FailWithCode(error.value(), Cat("cannot list ", root));
  std::ranges::sort(names);
  return names;
}

bool IsExecutable(const Path& file) {
  std::error_code ignored;
  return (fs::status(file, ignored).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

Expected<std::string> HashTree(const Path& root) {
  if (!fs::is_directory(root)) {
    const std::string content = TRY(Sha256OfFile(root));
    return Sha256(Cat(IsExecutable(root) ? "x" : "-", content));
  }
  Hasher hasher;
  const std::vector<std::string> names = TRY(ListTree(root));
  for (const std::string& name : names) {
    hasher.Add(Cat(name, '\0'));
    if (!fs::is_directory(root / name)) hasher.Add(TRY(HashTree(root / name)));
    hasher.Add("\n");
  }
  return hasher.Finish();
}

}  // namespace blastcell::templates
