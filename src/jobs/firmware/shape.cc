#include "jobs/firmware/shape.h"

#include "base/json.h"
#include "report/terminal.h"

namespace blastcell::firmware {

Expected<Json> Conform(const Json& value, const Json& example, const std::string& name) {
  if (value.is_null() && (example == -1 || example == "?")) return value;
  if (example.is_object() && value.is_object()) {
    Json object = Json::object();
    for (const auto& [key, member] : example.items()) {
      Json checked = TRY(Conform(Member(value, key), member, Cat(name, ".", key)));
      object[key] = std::move(checked);
    }
    return object;
  }
  if (example.is_array() && value.is_array()) {
    if (value.size() > kMaxListItems) {
      return Fail(Fault::kLab, name, " has more than the limit of ", kMaxListItems, " items");
    }
    Json list = Json::array();
    for (const Json& item : value) {
      Json checked = TRY(Conform(item, example[0], name));
      list.push_back(std::move(checked));
    }
    return list;
  }
  if (example.is_string() && value.is_string()) {
    return Json(report::Shorten(value.get_ref<const std::string&>(), kMaxTextBytes));
  }
  if (example.is_number_float() && value.is_number()) return value;
  if (example.is_number_integer() && value.is_number_integer() && value.get<int64_t>() >= 0) {
    return value;
  }
  return Fail(Fault::kLab, "the guest's ", name, " is malformed");
}

}  // namespace blastcell::firmware
