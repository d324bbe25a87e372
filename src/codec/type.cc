#include "codec/type.h"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <stdexcept>

#include "base/text.h"

namespace blastcell::codec {

Rules& Rules::About(std::string_view text) {
  about = text;
  return *this;
}

Rules& Rules::AtLeast(double least) {
  minimum = least;
  return *this;
}

Rules& Rules::AtMost(double most) {
  maximum = most;
  return *this;
}

Rules& Rules::Range(double least, double most) { return AtLeast(least).AtMost(most); }

Rules& Rules::Size(size_t least, size_t most) {
  min_size = least;
  max_size = most;
  return *this;
}

Rules& Rules::OneOf(std::vector<std::string_view> words) {
  choices = std::move(words);
  return *this;
}

Rules& Rules::Sha256() {
  is_sha256 = true;
  return *this;
}

Rules& Rules::Required() {
  required = true;
  return *this;
}

Rules& Rules::Defaulted() {
  required = false;
  return *this;
}

Rules& Rules::AnyCase() {
  any_case = true;
  return *this;
}

Rules& Rules::Secret() {
  secret = true;
  return *this;
}

Rules& Rules::Items() { return items ? *items : *(items = std::make_shared<Rules>()); }

Rules& Rules::Keys() { return keys ? *keys : *(keys = std::make_shared<Rules>()); }

// kNoFindings is "no_findings".
void Type::AddEnumerator(std::string_view identifier, int64_t number) {
  std::string word;
  for (const char letter : identifier.substr(1)) {
    if (letter >= 'A' && letter <= 'Z' && !word.empty()) word += '_';
    word += letter;
  }
  enumerators.emplace_back(Lower(word), number);
}

void Type::AddProperty(std::string_view identifier, size_t offset, TypeGetter type) {
  if (identifier.ends_with('_')) identifier.remove_suffix(1);
  properties.push_back({std::string(identifier), offset, type});
}

// blastcell::triage::Version is TriageVersion, and blastcell::model::Traffic is Traffic.
void Type::NameAfter(const std::type_info& cpp_type) {
  const std::string qualified = boost::core::demangle(cpp_type.name());
  for (std::string part : Split(qualified.substr(0, qualified.find('<')), ':')) {
    const bool says_nothing = part == "blastcell" || part == "model" || part == "api";
    if (part.empty() || part.starts_with('(') || says_nothing) continue;
    part[0] = static_cast<char>(std::toupper(part[0]));
    name += part;
  }
}

size_t Type::IndexAt(size_t offset) const {
  const auto found = std::ranges::find(properties, offset, &Property::offset);
  if (found == properties.end()) throw std::logic_error(name + " does not describe that member");
  return found - properties.begin();
}

bool Type::Requires(const Property& property) const {
  return property.rules.required.value_or(!has_defaults &&
                                          property.type().shape != Shape::kOptional);
}

const std::string& Type::WordFor(int64_t number) const {
  for (const auto& [word, its_number] : enumerators) {
    if (its_number == number) return word;
  }
  throw std::logic_error(Cat(name, " has no value ", number));
}

}  // namespace blastcell::codec
