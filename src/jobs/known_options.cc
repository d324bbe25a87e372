#include "jobs/known_options.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::jobs {
namespace {

struct Type {
  const char* name;
  bool (*matches)(const Json& value);
};
using Types = std::map<std::string, Type>;

bool IsText(const Json& value) { return value.is_string(); }

bool NamesFirmwareInputs(const Json& value) {
  if (!value.is_object()) return false;
  for (const auto& [input, name] : value.items()) {
    const bool known =
        input == "image" || input == "a" || input == "b" || input == "shims" || input == "cases";
    if (!known || !name.is_string()) return false;
  }
  return true;
}

constexpr Type kText = {"a text", IsText};
constexpr Type kFlag = {"true or false", [](const Json& value) { return value.is_boolean(); }};
constexpr Type kNumber = {"a number", [](const Json& value) { return value.is_number(); }};
constexpr Type kWhole = {"a whole number",
                         [](const Json& value) { return value.is_number_integer(); }};
constexpr Type kTextOrNumber = {
    "a text or a number", [](const Json& value) { return value.is_string() || value.is_number(); }};
constexpr Type kObject = {"an object", [](const Json& value) { return value.is_object(); }};
constexpr Type kTexts = {"a list of texts", [](const Json& value) {
                           return value.is_array() &&
                                  std::all_of(value.begin(), value.end(), IsText);
                         }};
constexpr Type kObjects = {"a list of objects", [](const Json& value) {
                             return value.is_array() &&
                                    std::all_of(value.begin(), value.end(), kObject.matches);
                           }};
constexpr Type kInputNames = {"an object with a text for image, a, b, shims or cases",
                              NamesFirmwareInputs};

Types WithGuestOptions(Types own) {
  own.insert({{"clock", kText}, {"network", kText}, {"allow", kTexts}, {"net_profile", kText}});
  return own;
}

const Types& TypesOf(const std::string& kind) {
  static const std::map<std::string, Types> kKinds = {
      {"detonation", WithGuestOptions({{"name", kText},
                                       {"name_base64", kText},
                                       {"args", kTexts},
                                       {"user", kText},
                                       {"timeout", kNumber},
                                       {"template", kText},
                                       {"passwords", kTexts},
                                       {"memory", kFlag},
                                       {"skip_sleeps", kFlag},
                                       {"reboot", kFlag},
                                       {"keep", kNumber},
                                       {"seed", kWhole},
                                       {"tier", kText},
                                       {"database", kFlag},
                                       {"deep_share", kNumber},
                                       {"long_timeout", kNumber},
                                       {"fork_at", kTextOrNumber},
                                       {"branches", kObjects}})},
      {"triage", WithGuestOptions({{"file", kText}, {"attempts", kWhole}, {"bisect", kFlag}})},
      {"firmware", WithGuestOptions({{"action", kText},
                                     {"names", kInputNames},
                                     {"max_size", kWhole},
                                     {"max_files", kWhole},
                                     {"max_depth", kWhole},
                                     {"unpack_timeout", kWhole},
                                     {"timeout", kWhole},
                                     {"trust_ca", kFlag},
                                     {"syscalls", kFlag},
                                     {"nested", kFlag},
                                     {"program", kTexts},
                                     {"boot", kFlag},
                                     {"jobs", kWhole}})},
      {"template", {{"file", kText}}},
      {"replay",
       {{"of", kText},
        {"kind", kText},
        {"options", kObject},
        {"generations", kTexts},
        {"facts", kTexts}}}};
  static const Types kNone;
  const auto found = kKinds.find(kind);
  return found != kKinds.end() ? found->second : kNone;
}

Status CheckOption(const std::string& kind, const std::string& name, const Json& value) {
  const Types& types = TypesOf(kind);
  if (const auto type = types.find(name); type != types.end()) {
    if (value.is_null() || type->second.matches(value)) return {};
    return Fail(Fault::kBadInput, "the option '", name, "' must be ", type->second.name);
  }
  std::vector<std::string> names;
  for (const auto& entry : types) names.push_back(entry.first);
  return Fail(Fault::kBadInput, "a ", kind, " job has no option '", Printable(name.substr(0, 100)),
              "'; there are: ", Join(names, ", "));
}

}  // namespace

Status CheckOptions(const std::string& kind, const Json& options) {
  if (!options.is_object() && !options.is_null()) {
    return Fail(Fault::kBadInput, "a job's options must be an object");
  }
  for (const auto& [name, value] : options.items()) TRY(CheckOption(kind, name, value));
  return {};
}

Json KnownOptions(const std::string& kind, const Json& options) {
  Json known = Json::object();
  for (const auto& [name, value] : options.items()) {
    if (CheckOption(kind, name, value)) known[name] = value;
  }
  return known;
}

}  // namespace blastcell::jobs
