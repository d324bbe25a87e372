#include "base/relative_name.h"

#include "base/text.h"

namespace blastcell {

Status CheckRelativeName(std::string_view name) {
  const auto refuse = [&](std::string_view why) {
    return Fail(Fault::kBadInput, "the file name '", Printable(name.substr(0, 200)), "' ", why);
  };
  if (name.size() > 2048) return refuse("is longer than 2048 bytes");
  if (name.find('\0') != name.npos) return refuse("holds a NUL");
  const std::vector<std::string> parts = Split(name, '/');
  if (parts.size() > 64) return refuse("is more than 64 levels deep");
  for (const std::string& part : parts) {
    if (part.empty() || part == "." || part == "..") return refuse("is not a plain relative path");
    if (part.size() > 255) return refuse("has a part longer than 255 bytes");
  }
  return {};
}

}  // namespace blastcell
