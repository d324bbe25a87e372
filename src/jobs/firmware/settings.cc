#include "jobs/firmware/settings.h"

#include <algorithm>
#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "jobs/clock.h"
#include "jobs/options.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxProgramBytes = 64 << 10;

Status ReadNumber(const Json& options, const char* key, int64_t most, int64_t& into) {
  const Json& value = Member(options, key);
  if (value.is_null()) return {};
  into = value.is_number_integer() ? value.get<int64_t>() : 0;
  if (into >= 1 && into <= most) return {};
  return Fail(Fault::kBadInput, "`", key, "` must be a whole number from 1 to ", most);
}

Expected<Settings::Image> ReadImage(const Json& options, const Path& inputs,
                                    const std::string& input) {
  const Settings::Image image = {Text(Member(options, "names"), input, input), inputs / input};
  const std::string name = Printable(image.name);
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(image.file, error);
  if (error) return Fail(Fault::kBadInput, "the job needs a file named `", input, "`");
  if (size == 0) return Fail(Fault::kBadInput, name, " is empty");
  if (size > kMaxImageBytes) {
    return Fail(Fault::kBadInput, name, " is past the limit of ", FormatSize(kMaxImageBytes));
  }
  return image;
}

Expected<std::vector<std::string>> ReadProgram(const Json& options) {
  const Json& given = Member(options, "program");
  const std::vector<std::string> words = Texts(options, "program");
  if (given.is_null() || given == Json::array()) return words;
  const std::string all = Join(words, " ");
  if (!given.is_array() || words.size() != given.size() || !all.starts_with('/') ||
      all.find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput,
                "a program is its absolute path in the image, then its arguments");
  }
  if (all.size() > kMaxProgramBytes) {
    return Fail(Fault::kBadInput, "a program's words are past the limit of ",
                FormatSize(kMaxProgramBytes));
  }
  return words;
}

Status ReadBootSettings(const Json& options, const Path& inputs, Settings& settings) {
  const auto name = [&](const char* input) {
    return Printable(Text(Member(options, "names"), input, input));
  };
  const auto read = [&](const char* input) -> Expected<std::string> {
    auto text = ReadFile(inputs / input, kMaxCaseFileBytes);
    if (text) return text;
    return Fail(Fault::kBadInput, name(input), " is missing, or past the limit of ",
                FormatSize(kMaxCaseFileBytes));
  };
  if (Exists(inputs / "shims")) {
    const std::string text = TRY(read("shims"));
    settings.shims = TRY(ParseShims(text, name("shims")));
  }
  if (settings.action == "test" || Exists(inputs / "cases")) {
    const std::string text = TRY(read("cases"));
    settings.cases = TRY(ParseCases(text, name("cases")));
  }
  settings.program = TRY(ReadProgram(options));
  settings.boots =
      settings.action == "diff"
          ? Flag(options, "boot") || !settings.cases.cases.empty() || !settings.program.empty()
          : settings.action != "unpack";
  settings.network = TRY(jobs::NetworkSettings(options));
  settings.trust_ca = Flag(options, "trust_ca");
  settings.nested = Flag(options, "nested");
  settings.syscalls = Flag(options, "syscalls");
  settings.jobs = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  TRY(ReadNumber(options, "jobs", 64, settings.jobs));
  return ReadNumber(options, "timeout", 7200, settings.boot_seconds);
}

}  // namespace

Expected<Settings> ReadSettings(const Json& options, const Path& inputs) {
  Settings settings = {.action = Text(options, "action", "unpack")};
  const bool is_diff = settings.action == "diff";
  if (!is_diff && settings.action != "unpack" && settings.action != "run" &&
      settings.action != "test") {
    return Fail(Fault::kBadInput, "`action` must be unpack, run, test or diff");
  }
  for (const char* input : is_diff ? std::vector{"a", "b"} : std::vector{"image"}) {
    Settings::Image image = TRY(ReadImage(options, inputs, input));
    settings.images.push_back(std::move(image));
  }
  TRY(jobs::Clock::FromOptions(options));
  TRY(ReadNumber(options, "max_size", 768, settings.limits.size_mb));
  TRY(ReadNumber(options, "max_files", 200000, settings.limits.files));
  TRY(ReadNumber(options, "max_depth", 32, settings.limits.depth));
  TRY(ReadNumber(options, "unpack_timeout", 7200, settings.limits.seconds));
  TRY(ReadBootSettings(options, inputs, settings));
  return settings;
}

}  // namespace blastcell::firmware
