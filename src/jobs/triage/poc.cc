#include "jobs/triage/poc.h"

#include <re2/re2.h>

#include <map>
#include <set>

#include "base/for_re2.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/text_file.h"
#include "engine/templates/inputs.h"

namespace blastcell::triage {
namespace {

namespace fs = std::filesystem;
using templates::Mistake;

struct File {
  std::string bytes;
  bool executable = false;
};
using Files = std::map<std::string, File>;

constexpr char kInlineName[] = "poc.sh";

// Also as it is copied from a terminal, with the prompt.
bool IsCurlLine(std::string_view text) {
  static const RE2 kStart(R"(^(?:\xef\xbb\xbf)?(?:\s*#[^!].*\n)*\s*(?:\$ )?curl\s)", RE2::Latin1);
  return RE2::PartialMatch(ForRe2(text), kStart);
}

std::string NameOf(const Spec& spec) {
  return spec.has_inline_poc ? kInlineName : Path(templates::InputName(spec.poc.text)).filename();
}

bool IsBinary(const std::string& bytes) { return bytes.find('\0') != std::string::npos; }

// A lone file is read under `name`, and is executable even if the mail that it came by was not.
Expected<Files> ReadFiles(const Path& root, const std::string& name, const std::string& where) {
  std::map<std::string, Path> paths;
  if (!fs::is_directory(root)) paths[name] = root;
  const std::vector<std::string> names = TRY(templates::ListTree(root));
  for (const std::string& each : names) {
    if (!fs::is_directory(root / each)) paths[each] = root / each;
  }
  Files files;
  uint64_t total = 0;
  for (const auto& [each, path] : paths) {
    total += fs::file_size(path);
    if (total > kMaxPocBytes) return Mistake(where, "is larger than ", FormatSize(kMaxPocBytes));
    files[each].bytes = TRY(ReadFile(path, kMaxPocBytes));
    files[each].executable = path == root || templates::IsExecutable(path);
  }
  if (total == 0) return Mistake(where, "is empty");
  return files;
}

Status Replace(Files& files, const std::string& from, const Line& to, std::vector<Edit>& edits) {
  const size_t earlier = edits.size();
  uint64_t total = 0;
  for (auto& [name, file] : files) {
    const uint64_t count = Occurrences(file.bytes, from);
    total += file.bytes.size() + count * to.text.size() - count * from.size();
    if (total > kMaxPocBytes) return Mistake(to.where, "makes the PoC too large");
    if (count == 0) continue;
    if (IsBinary(file.bytes) && from.size() != to.text.size()) {
      return Mistake(to.where, Printable(name), " is binary, so both texts need the same length");
    }
    file.bytes = ReplaceAll(file.bytes, from, to.text);
    edits.push_back({name, EditKind::kReplace, from, to.text, count});
  }
  if (edits.size() == earlier) return Mistake(to.where, "the PoC does not hold this text");
  return {};
}

// Only a script whose very first line ends that way: later ones may be part of its payload.
void FixLineEnds(const std::string& name, File& file, std::vector<Edit>& edits) {
  const std::string_view bytes = file.bytes;
  const size_t mark = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0;
  const bool script =
      bytes.substr(mark).starts_with("#!") || Lower(name).ends_with(".sh") || IsCurlLine(bytes);
  const bool windows = bytes.substr(0, bytes.find('\n')).ends_with('\r');
  if (!script || IsBinary(file.bytes) || (!windows && mark == 0)) return;
  edits.push_back({name, EditKind::kLineEnds, "", "", windows ? Occurrences(bytes, "\r\n") : 0});
  file.bytes.erase(0, mark);
  if (windows) file.bytes = ReplaceAll(file.bytes, "\r\n", "\n");
}

void RemovePrompt(const std::string& name, File& file, std::vector<Edit>& edits) {
  static const RE2 kPrompt(R"((?m)^\s*\$ curl )", RE2::Latin1);
  if (!IsCurlLine(file.bytes)) return;
  const uint64_t count = RE2::GlobalReplace(&file.bytes, kPrompt, "curl ");
  if (count > 0) edits.push_back({name, EditKind::kReplace, "$ curl", "curl", count});
}

// With their ends.
std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size())) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size()) + 1));
  }
  return lines;
}

std::string Hunk(size_t first, std::span<const std::string_view> old,
                 std::span<const std::string_view> fresh) {
  std::string hunk = Cat("@@ -", first + (old.empty() ? 0 : 1), ",", old.size(), " +",
                         first + (fresh.empty() ? 0 : 1), ",", fresh.size(), " @@\n");
  for (const auto& [sign, lines] : {std::pair('-', old), std::pair('+', fresh)}) {
    for (const std::string_view line : lines) {
      hunk += Cat(sign, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
  }
  return hunk;
}

}  // namespace

std::string UnifiedDiff(const std::string& name, const std::string& before,
                        const std::string& after) {
  if (before == after) return "";
  const std::string shown = Printable(name);
  if (IsBinary(before) || IsBinary(after)) {
    return Cat("Binary files a/", shown, " and b/", shown, " differ\n");
  }
  const std::vector<std::string_view> old_lines = LinesOf(before), new_lines = LinesOf(after);
  std::span<const std::string_view> old = old_lines, fresh = new_lines;
  std::string diff = Cat("--- a/", shown, "\n+++ b/", shown, "\n");
  if (old.size() == fresh.size()) {
    for (size_t i = 0; i < old.size(); ++i) {
      if (old[i] != fresh[i]) diff += Hunk(i, old.subspan(i, 1), fresh.subspan(i, 1));
    }
    return diff;
  }
  size_t first = 0;
  for (; !old.empty() && !fresh.empty() && old.front() == fresh.front(); ++first) {
    old = old.subspan(1), fresh = fresh.subspan(1);
  }
  while (!old.empty() && !fresh.empty() && old.back() == fresh.back()) {
    old = old.first(old.size() - 1), fresh = fresh.first(fresh.size() - 1);
  }
  return diff + Hunk(first, old, fresh);
}

std::string PocInGuest(const Spec& spec) {
  // The trailing name of a file stays, since interpreters go by it.
  const bool is_folder =
      !spec.has_inline_poc && fs::is_directory(spec.folder / templates::InputName(spec.poc.text));
  return is_folder ? kPocFolder : ShellQuote(Cat(kPocFolder, "/", NameOf(spec)));
}

std::string UsualCommand(const Spec& spec) {
  static const RE2 kRequest(R"(^(?:\xef\xbb\xbf)?\s*[A-Z]+ [^\n]+ HTTP/\d)", RE2::Latin1);
  std::string start = spec.poc.text;
  if (!spec.has_inline_poc) {
    // A client has it under the name that is written, and a server under its input's.
    const Path input = spec.folder / templates::InputName(spec.poc.text);
    start =
        ReadFile(Exists(input) ? input : spec.folder / spec.poc.text, kMaxPocBytes).value_or("");
  }
  if (IsCurlLine(start)) return "bash " + PocInGuest(spec);
  return RE2::PartialMatch(NormalizeText(start).value_or(start), kRequest)
             ? Cat(kSendRequest, ' ', PocInGuest(spec))
             : "";
}

Expected<Poc> PreparePoc(const Spec& spec, const Path& inputs, const Path& folder) {
  Poc poc{.name = NameOf(spec), .folder = folder};
  Path root;
  Files received;
  if (spec.has_inline_poc) {
    poc.sha256 = Sha256(spec.poc.text);
    received[poc.name] = {spec.poc.text, true};
  } else {
    root = TRY(templates::FindInput(inputs, spec.poc));
    poc.sha256 = TRY(fs::is_directory(root) ? templates::HashTree(root) : Sha256OfFile(root));
    received = TRY(ReadFiles(root, poc.name, spec.poc.where));
  }
  Files files = received;
  if (spec.edited) {
    const Path edited = TRY(templates::FindInput(inputs, spec.edited));
    if (fs::is_directory(edited) != fs::is_directory(root)) {
      return Mistake(spec.edited.where, "must be a file if `poc` is one, and else a folder");
    }
    files = TRY(ReadFiles(edited, poc.name, spec.edited.where));
  }
  std::set<std::string> names;
  for (const Files* side : {&received, &files}) {
    for (const auto& entry : *side) names.insert(entry.first);
  }
  const auto bytes_of = [](const Files& side, const std::string& name) {
    return side.contains(name) ? side.at(name).bytes : "";
  };
  for (const std::string& name : names) {
    if (bytes_of(received, name) != bytes_of(files, name))
      poc.edits.push_back({name, EditKind::kEdited});
  }
  for (const auto& [from, to] : spec.replace) TRY(Replace(files, from, to, poc.edits));
  for (auto& [name, file] : files) {
    FixLineEnds(name, file, poc.edits);
    RemovePrompt(name, file, poc.edits);
    TRY(MakeFolders((folder / name).parent_path()));
    TRY(WriteFile(folder / name, file.bytes, file.executable ? 0700 : 0600));
  }
  for (const std::string& name : names) {
    poc.diff += UnifiedDiff(name, bytes_of(received, name), bytes_of(files, name));
  }
  return poc;
}

}  // namespace blastcell::triage
