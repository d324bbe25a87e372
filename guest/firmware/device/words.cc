// A fuzzer's dictionary: the words that a daemon may compare a request with.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

namespace fs = std::filesystem;
constexpr size_t kMaxFileBytes = 16 << 20;

bool IsWordByte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
         std::string_view("_-./").find(byte) != std::string_view::npos;
}

class Dictionary {
 public:
  void Add(std::string_view word) {
    if (word.size() < 2 || word.size() > kMaxWordBytes || found.words.size() == kMaxWords) return;
    // A word comes again in new company, since the fuzzer goes by what stands near it.
    if (known_.insert(Cat(last_, ' ', word)).second) found.words.emplace_back(word);
    last_ = word;
  }

  // Those of a program's strings that are one word, perhaps with "=" or "?" after it. Few chance
  // runs of code pass for one, since it must lie between two NULs.
  void AddStrings(const std::string& bytes) {
    for (size_t at = 0, end = 0; (end = bytes.find('\0', at)) != std::string::npos; at = end + 1) {
      std::string_view text(bytes.data() + at, end - at);
      if (text.ends_with('=') || text.ends_with('?')) text.remove_suffix(1);
      const bool is_the_linkers = text.starts_with("__") || text.starts_with("GLIBC_") ||
                                  text.starts_with('.') || text.find(".so") != std::string::npos;
      if (!is_the_linkers && std::ranges::all_of(text, IsWordByte)) Add(text);
    }
  }

  void AddAttributes(const std::string& page) {
    for (const std::string_view key : {"name=", "value=", "action="}) {
      for (size_t at = 0; (at = page.find(key, at)) != std::string::npos;) {
        at += key.size();
        if (page[at] == '"' || page[at] == '\'') ++at;
        const auto end = std::find_if_not(page.begin() + at, page.end(), IsWordByte);
        Add({page.begin() + at, end});
      }
    }
  }

  Words found;

 private:
  std::set<std::string> known_;
  std::string last_;
};

Path ProgramNamed(const std::string& name) {
  std::error_code gone;
  for (const auto& process : fs::directory_iterator("/proc", gone)) {
    if (Trim(ReadFile(process.path() / "comm").value_or("")) != name) continue;
    if (fs::equivalent(process.path() / "root", InitFolder() / "root", gone))
      return process.path() / "exe";
  }
  return {};
}

bool IsPage(const Path& path) {
  const std::string extension = Lower(path.extension().native());
  return std::ranges::count(std::array{".htm", ".html", ".shtml", ".asp", ".php", ".cgi", ".js"},
                            extension) != 0;
}

}  // namespace

Words WordsFor(const Listener& port) {
  Dictionary dictionary;
  for (const Listener& listener : Listeners(true)) {
    if (listener.port != port.port || listener.protocol != port.protocol) continue;
    dictionary.AddStrings(ReadFile(ProgramNamed(listener.process), kMaxFileBytes).value_or(""));
  }
  std::error_code error;
  for (fs::recursive_directory_iterator at(kRoot, error), end; at != end; at.increment(error)) {
    if (!IsPage(at->path()) || !fs::is_regular_file(at->symlink_status(error))) continue;
    dictionary.Add(at->path().filename().native());
    dictionary.AddAttributes(ReadFile(at->path(), kMaxFileBytes).value_or(""));
  }
  return dictionary.found;
}

}  // namespace blastcell::device
