#include "jobs/detonate/runtimes.h"

#include <re2/re2.h>

#include "base/for_re2.h"
#include "behaviour/rules/fact.h"

namespace blastcell::detonate {

bool IsForeign(const Identity& identity) {
  return !identity.arch.empty() && identity.arch != "x86_64" && identity.arch != "x86";
}

bool NeedsUclibc(const Identity& identity) {
  return !identity.arch.empty() && identity.loader.find("-uClibc.so") != std::string::npos;
}

bool NeedsMusl(const Identity& identity) {
  return !identity.arch.empty() && identity.arch != "x86_64" &&
         identity.loader.starts_with("/lib/ld-musl");
}

std::string TemplateFor(const Identity& identity) {
  using enum SampleType;
  switch (identity.type) {
    case kNpm:
    case kWheel:
    case kSdist:
    case kVsix:
    case kRpm:
    case kContainerImage:
      return TemplateWith("node");
    case kGem:
      return TemplateWith("ruby");
    case kJar:
      return TemplateWith("java");
    case kOffice:
      return TemplateWith("soffice");
    default:
      break;
  }
  if (IsForeign(identity) || identity.loader.starts_with("/lib/ld-musl"))
    return TemplateWith(kEmulator);
  const std::string name =
      TemplateWith(identity.language == "javascript" ? "node" : identity.language);
  return name.empty() ? kPersonaTemplate : name;
}

std::string ToolSought(std::string_view text) {
  static const RE2 kSearch(
      R"((?:command +-v|which|\btype(?: +-\w)?|\bhash|LookPath|-[xef] +\S*/bin/)[ ("']*([a-z+]{2,7})(?:[^\w.-]|$))",
      RE2::Latin1);
  re2::StringPiece rest = ForRe2(text);
  for (std::string name; RE2::FindAndConsume(&rest, kSearch, &name);) {
    if (!TemplateWith(name).empty()) return name;
  }
  return "";
}

std::string TemplateWith(std::string_view missing) {
  using behaviour::IsOneOf;
  const std::string_view name = behaviour::BaseName(missing);
  if (IsOneOf(name, {"node", "nodejs", "npm", "npx", "gcc", "cc", "g++", "make"})) {
    return "persona-dev";
  }
  if (IsOneOf(name, {"ruby", "gem"})) return "persona-ruby";
  if (name == kEmulator) return "persona-foreign";
  return name == "php"       ? "persona-php"
         : name == "java"    ? "persona-java"
         : name == "soffice" ? "persona-office"
                             : "";
}

}  // namespace blastcell::detonate
