#include "detonate/options.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "detonate/activity.h"
#include "jobs/options.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxListBytes = 64 << 10;

Status CheckMembers(const Json& options) {
  using Test = bool (*)(const Json&);
  const Test text = [](const Json& value) { return value.is_string(); };
  const Test flag = [](const Json& value) { return value.is_boolean(); };
  const Test number = [](const Json& value) { return value.is_number(); };
  const Test texts = [](const Json& value) {
    return value.is_array() && Dump(value).size() <= kMaxListBytes &&
           std::all_of(value.begin(), value.end(), [](const Json& word) {
             return word.is_string() && word.get<std::string>().find('\0') == std::string::npos;
           });
  };
  const Test shared = [](const Json&) { return true; };
  const std::map<std::string, Test> tests = {
      {"name", text},          {"name_base64", text}, {"args", texts},      {"user", text},
      {"timeout", number},     {"template", text},    {"passwords", texts}, {"memory", flag},
      {"skip_sleeps", flag},   {"reboot", flag},      {"keep", number},     {"seed", number},
      {"tier", text},          {"clock", shared},     {"network", shared},  {"allow", shared},
      {"net_profile", shared}, {"database", flag}};
  for (const auto& [name, value] : options.items()) {
    const auto test = tests.find(name);
    if (test == tests.end()) {
      return Fail(Fault::kBadInput, "a detonation has no option '", Printable(name), "'");
    }
    if (!test->second(value)) {
      return Fail(Fault::kBadInput, "the option '", name, "' has the wrong type or is too long");
    }
  }
  return {};
}

Expected<Millis> Seconds(const Json& options, const char* name, double fallback, double least,
                         int most) {
  const double seconds = Real(options, name, fallback);
  if (seconds >= least && seconds <= most) return Millis(static_cast<int64_t>(seconds * 1000));
  return Fail(Fault::kBadInput, "the option '", name,
              "' must be a positive number of seconds up to ", most);
}

}  // namespace

std::string FileName(std::string_view path) {
  std::string name(BaseName(path));
  std::ranges::replace(name, '\0', '_');
  if (name.size() > 255) name.erase(0, name.size() - 255);
  return name.empty() || name == "." || name == ".." ? "sample" : name;
}

Expected<Options> Options::Read(const Json& options) {
  TRY(CheckMembers(options));
  Options read;
  const std::string encoded = Text(options, "name_base64");
  const std::string name = encoded.empty() ? Text(options, "name") : TRY(FromBase64(encoded));
  read.name = FileName(name);
  read.args = Texts(options, "args");
  read.user = Text(options, "user");
  read.timeout =
      TRY(Seconds(options, "timeout", kDefaultTimeoutSeconds, 0.001, kMaxTimeoutSeconds));
  read.keep = TRY(Seconds(options, "keep", 0, 0, 86'400));
  read.template_name = Text(options, "template");
  read.passwords = Texts(options, "passwords");
  read.memory = Flag(options, "memory");
  read.skip_sleeps = Flag(options, "skip_sleeps", true);
  read.reboot = Flag(options, "reboot");
  read.database = Flag(options, "database");
  if (options.contains("seed")) {
    const int64_t seed = Integer(options, "seed", -1);
    if (seed < 0 || seed > UINT32_MAX)
      return Fail(Fault::kBadInput, "the seed must be from 0 to ", UINT32_MAX);
    read.seed = seed;
  }
  if (Text(options, "tier", "fast") != "fast") {
    return Fail(Fault::kBadInput, "this release has only the fast tier");
  }
  read.clock = TRY(report::Clock::FromOptions(options));
  read.network = TRY(jobs::NetworkSettings(options));
  return read;
}

}  // namespace blastcell::detonate
