#include <arpa/inet.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <set>

#include "base/text.h"
#include "behaviour/rules/detection.h"

namespace blastcell::behaviour {
namespace {

using Matcher = std::function<bool(const std::string&)>;
using Modifiers = std::set<std::string>;

// In Sigma a backslash escapes only a wildcard or another backslash.
std::string WildcardsToRegex(std::string_view value) {
  std::string regex;
  for (size_t i = 0; i < value.size(); ++i) {
    const bool escapes = value[i] == '\\' && i + 1 < value.size() &&
                         std::string_view("*?\\").find(value[i + 1]) != std::string::npos;
    if (escapes) ++i;
    if (!escapes && (value[i] == '*' || value[i] == '?')) {
      regex += value[i] == '*' ? ".*" : ".";
    } else {
      regex += RE2::QuoteMeta(std::string(1, value[i]));
    }
  }
  return regex;
}

Expected<Matcher> CompileText(const std::vector<std::string>& values, const Modifiers& modifiers) {
  const bool is_regex = modifiers.contains("re");
  std::vector<std::string> choices;
  choices.reserve(values.size());
  for (const std::string& value : values) {
    choices.push_back(Cat("(?:", is_regex ? value : WildcardsToRegex(value), ')'));
  }
  const bool floats = is_regex || modifiers.contains("contains");
  RE2::Options options(RE2::Latin1);  // A guest's text need not be UTF-8.
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_case_sensitive(is_regex ? !modifiers.contains("i") : modifiers.contains("cased"));
  options.set_dot_nl(!is_regex || modifiers.contains("s"));
  const auto regex = std::make_shared<RE2>(
      Cat(modifiers.contains("m") ? "(?m)" : "",
          floats || modifiers.contains("endswith") ? "" : "^", "(?:", Join(choices, "|"), ')',
          floats || modifiers.contains("startswith") ? "" : "$"),
      options);
  if (!regex->ok()) return Fail(Fault::kBadInput, "a pattern is not supported: ", regex->error());
  return [regex](const std::string& text) { return RE2::PartialMatch(text, *regex); };
}

std::string AddressBits(const std::string& text) {
  std::array<unsigned char, 16> bytes{};
  const bool six = text.find(':') != std::string::npos;
  if (inet_pton(six ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) return "";
  std::string bits = six ? "6" : "4";
  for (size_t i = 0; i < (six ? 128 : 32); ++i)
    bits += (bytes.at(i / 8) << i % 8 & 128) != 0 ? '1' : '0';
  return bits;
}

Expected<Matcher> CompileRanges(const std::vector<std::string>& values) {
  std::vector<std::string> prefixes;
  for (const std::string& value : values) {
    const std::vector<std::string> parts = Split(value, '/');
    const std::string bits = AddressBits(parts[0]);
    const int64_t length = parts.size() == 2 ? ParseInteger(parts[1]).value_or(-1) : -1;
    if (length < 0 || length >= std::ssize(bits))
      return Fail(Fault::kBadInput, "'", value, "' is no CIDR range");
    prefixes.push_back(bits.substr(0, length + 1));
  }
  return [prefixes](const std::string& text) {
    const std::string bits = AddressBits(text);
    return std::ranges::any_of(prefixes, [&](auto& prefix) { return bits.starts_with(prefix); });
  };
}

Test OnField(std::string field, Matcher matcher) {
  return [field = std::move(field), matcher = std::move(matcher)](const Fact& fact) {
    for (const auto& [name, value] : fact.fields) {
      if ((field.empty() || name == field) && matcher(value)) return true;
    }
    return false;
  };
}

}  // namespace

Test AllOf(std::vector<Test> tests) {
  return [tests = std::move(tests)](const Fact& fact) {
    return std::ranges::all_of(tests, [&](const Test& test) { return test(fact); });
  };
}

Test AnyOf(std::vector<Test> tests) {
  return [tests = std::move(tests)](const Fact& fact) {
    return std::ranges::any_of(tests, [&](const Test& test) { return test(fact); });
  };
}

Expected<Test> CompileField(const std::string& key,
                            const std::vector<std::optional<std::string>>& values) {
  const std::vector<std::string> parts = Split(key, '|');
  const std::string& field = parts[0];
  if (!field.empty() && !IsKnownField(field)) {
    return Fail(Fault::kBadInput, "the field ", field, " is not recorded");
  }
  static const Modifiers kKnown = {"contains", "startswith", "endswith", "all",   "re",
                                   "i",        "m",          "s",        "cased", "cidr"};
  Modifiers modifiers(parts.begin() + 1, parts.end());
  for (const std::string& modifier : modifiers) {
    if (!kKnown.contains(modifier))
      return Fail(Fault::kBadInput, "the modifier ", modifier, " is not supported");
  }
  if (values.empty()) return Fail(Fault::kBadInput, key, " has no values");
  if (field.empty()) modifiers.insert("contains");

  std::vector<Test> tests;
  std::vector<std::vector<std::string>> groups;  // Any of a group's values will do.
  for (const std::optional<std::string>& value : values) {
    if (!value) {
      tests.emplace_back(
          std::not_fn(OnField(field, [](const std::string& text) { return !text.empty(); })));
      continue;
    }
    if (groups.empty() || modifiers.contains("all")) groups.emplace_back();
    groups.back().push_back(*value);
  }
  for (const auto& group : groups) {
    Matcher matcher =
        TRY(modifiers.contains("cidr") ? CompileRanges(group) : CompileText(group, modifiers));
    tests.push_back(OnField(field, std::move(matcher)));
  }
  if (tests.size() == 1) return tests[0];
  return modifiers.contains("all") ? AllOf(std::move(tests)) : AnyOf(std::move(tests));
}

}  // namespace blastcell::behaviour
