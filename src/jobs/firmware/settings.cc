#include "jobs/firmware/settings.h"

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "codec/codec.h"
#include "jobs/firmware/fuzz/input.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxProgramBytes = 64 << 10;
constexpr size_t kMaxFeedBytes = 64 << 20;

Status AddImage(Settings& settings, const Path& file, const std::optional<std::string>& name) {
  const std::string input = file.filename();
  const std::string shown = Printable(name.value_or(input));
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(file, error);
  if (error) return Fail(Fault::kBadInput, "the job needs a file named `", input, "`");
  if (size == 0) return Fail(Fault::kBadInput, shown, " is empty");
  if (size > kMaxImageBytes) {
    return Fail(Fault::kBadInput, shown, " is past the limit of ", FormatSize(kMaxImageBytes));
  }
  settings.images.push_back({name.value_or(input), file});
  return {};
}

// Reads a file that the user wrote, with `parse`.
template <typename T>
Expected<T> ReadUsersFile(const Path& file, const std::optional<std::string>& name,
                          Expected<T> (*parse)(std::string_view, const std::string&),
                          size_t limit = kMaxCaseFileBytes) {
  const std::string shown = Printable(name.value_or(file.filename()));
  const Expected<std::string> text = ReadFile(file, limit);
  if (text) return parse(*text, shown);
  return Fail(Fault::kBadInput, shown, " is missing, or past the limit of ", FormatSize(limit));
}

Status CheckProgram(const std::vector<std::string>& words) {
  if (words.empty()) return {};
  const std::string all = Join(words, " ");
  if (!all.starts_with('/') || all.find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput,
                "a program is its absolute path in the image, then its arguments");
  }
  if (all.size() > kMaxProgramBytes) {
    return Fail(Fault::kBadInput, "a program's words are past the limit of ",
                FormatSize(kMaxProgramBytes));
  }
  return {};
}

}  // namespace

Expected<Feed> ReadFeed(const Path& file) {
  const Expected<std::string> text = ReadFile(file, kMaxFeedBytes);
  if (text) return codec::Decode<Feed>(*text, "the feed");
  return Fail(Fault::kBadInput, "the feed is past the limit of ", FormatSize(kMaxFeedBytes));
}

Expected<Settings> ReadSettings(const Options& options, const Path& inputs) {
  Settings settings = {.options = options};
  const InputNames& names = options.names;
  const bool fuzzes = options.action == Action::kFuzz;
  const bool needs_cases = fuzzes || options.action == Action::kTest;
  if (!fuzzes && (options.seconds || options.blind || Exists(inputs / "corpus"))) {
    return Fail(Fault::kBadInput, "`seconds`, `blind` and `corpus` go only with fuzzing");
  }
  if (options.snapshot) {
    if (!needs_cases || Exists(inputs / "image") || Exists(inputs / "shims") ||
        Exists(inputs / "feed") || !options.program.empty()) {
      return Fail(Fault::kBadInput,
                  "a snapshot takes only cases, and no image, shims, feed or program");
    }
  } else if (options.action == Action::kDiff) {
    TRY(AddImage(settings, inputs / "a", names.a));
    TRY(AddImage(settings, inputs / "b", names.b));
  } else {
    TRY(AddImage(settings, inputs / "image", names.image));
  }
  settings.clock = TRY(jobs::Clock::Parse(options.clock));
  if (Exists(inputs / "shims")) {
    settings.shims = TRY(ReadUsersFile(inputs / "shims", names.shims, ParseShims));
  }
  if (needs_cases || Exists(inputs / "cases")) {
    settings.cases = TRY(ReadUsersFile(inputs / "cases", names.cases, ParseCases));
  }
  if (fuzzes && std::ranges::none_of(settings.cases.cases, CanBeFuzzed)) {
    return Fail(Fault::kBadInput, Printable(names.cases.value_or("cases")),
                " has no http, tcp or udp case to fuzz");
  }
  if (Exists(inputs / "corpus")) {
    settings.corpus =
        TRY(ReadUsersFile(inputs / "corpus", names.corpus, ParseCorpus, kMaxCorpusFileBytes));
  }
  if (Exists(inputs / "feed")) settings.feed = TRY(ReadFeed(inputs / "feed"));
  TRY(CheckProgram(options.program));
  settings.boots = options.action == Action::kDiff
                       ? options.boot || !settings.cases.cases.empty() || !options.program.empty()
                       : options.action != Action::kUnpack;
  settings.network = TRY(options.NetworkSettings());
  settings.cases_at_once =
      options.jobs.value_or(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  return settings;
}

}  // namespace blastcell::firmware
