#include <fnmatch.h>

#include "base/text.h"
#include "behaviour/rules/detection.h"

namespace blastcell::behaviour {
namespace {

constexpr size_t kMaxTokens = 256;

std::vector<std::string> Tokens(std::string_view condition) {
  std::string spaced;
  for (const char c : condition) {
    spaced += c == '(' || c == ')' ? Cat(' ', c, ' ')
                                   : Cat(std::isspace(static_cast<uint8_t>(c)) != 0 ? ' ' : c);
  }
  std::vector<std::string> tokens = Split(spaced, ' ');
  std::erase(tokens, "");
  return tokens;
}

// From the loosest binding to the tightest: or, and, not, "1 of" and "all of", brackets.
class Parser {
 public:
  Parser(std::vector<std::string> tokens, const std::map<std::string, Test>& selections)
      : tokens_(std::move(tokens)), selections_(selections) {}

  Expected<Test> Whole() {
    Test test = TRY(Or());
    if (at_ == tokens_.size()) return test;
    return Fail(Fault::kBadInput, "the condition is not supported from '", tokens_[at_], "' on");
  }

 private:
  bool Take(std::string_view word) {
    const bool found = at_ < tokens_.size() && Lower(tokens_[at_]) == word;
    if (found) ++at_;
    return found;
  }

  Expected<std::vector<Test>> List(std::string_view joint, Expected<Test> (Parser::*part)()) {
    std::vector<Test> tests;
    do {
      Test test = TRY((this->*part)());
      tests.push_back(std::move(test));
    } while (Take(joint));
    return tests;
  }
  Expected<Test> Or() { return List("or", &Parser::And).map(AnyOf); }
  Expected<Test> And() { return List("and", &Parser::Term).map(AllOf); }

  Expected<Test> Term() {
    if (Take("not"))
      return Term().map([](Test test) { return Test(std::not_fn(std::move(test))); });
    if (Take("(")) {
      Test test = TRY(Or());
      if (!Take(")")) return Fail(Fault::kBadInput, "the condition lacks a closing bracket");
      return test;
    }
    const bool all = Take("all");
    if ((all || Take("1") || Take("any")) && !Take("of"))
      return Fail(Fault::kBadInput, "the condition lacks 'of'");
    if (at_ == tokens_.size()) return Fail(Fault::kBadInput, "the condition ends too early");
    const std::string pattern = Take("them") ? "[!_]*" : tokens_[at_++];
    std::vector<Test> tests;
    for (const auto& [name, test] : selections_) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) tests.push_back(test);
    }
    if (tests.empty()) return Fail(Fault::kBadInput, "no selection is named ", pattern);
    return all ? AllOf(std::move(tests)) : AnyOf(std::move(tests));
  }

  std::vector<std::string> tokens_;
  size_t at_ = 0;
  const std::map<std::string, Test>& selections_;
};

}  // namespace

Expected<Test> CompileCondition(const std::string& condition,
                                const std::map<std::string, Test>& selections) {
  std::vector<std::string> tokens = Tokens(condition);
  if (tokens.size() > kMaxTokens)
    return Fail(Fault::kBadInput, "the condition has over ", kMaxTokens, " words");
  return Parser(std::move(tokens), selections).Whole();
}

}  // namespace blastcell::behaviour
