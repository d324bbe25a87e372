#include "firmware/settings.h"

#include "base/json.h"
#include "base/text.h"
#include "report/clock.h"

namespace blastcell::firmware {
namespace {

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

}  // namespace

Expected<Settings> ReadSettings(const Json& options, const Path& inputs) {
  Settings settings = {.action = Text(options, "action", "unpack")};
  const bool is_diff = settings.action == "diff";
  if (!is_diff && settings.action != "unpack") {
    return Fail(Fault::kBadInput, "`action` must be unpack or diff");
  }
  for (const char* input : is_diff ? std::vector{"a", "b"} : std::vector{"image"}) {
    Settings::Image image = TRY(ReadImage(options, inputs, input));
    settings.images.push_back(std::move(image));
  }
  TRY(report::Clock::FromOptions(options));
  TRY(ReadNumber(options, "max_size", 768, settings.limits.size_mb));
  TRY(ReadNumber(options, "max_files", 200000, settings.limits.files));
  TRY(ReadNumber(options, "max_depth", 32, settings.limits.depth));
  TRY(ReadNumber(options, "unpack_timeout", 7200, settings.limits.seconds));
  return settings;
}

}  // namespace blastcell::firmware
