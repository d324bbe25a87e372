#pragma once
#include <string>
#include <vector>

#include "behaviour/rules/detection.h"

namespace blastcell::behaviour {

// A Sigma rule. Ours use the same format with a few more keys (docs/signatures.md).
struct Rule {
  std::string id;  // Rules that share one are one signature, which the first describes.
  std::string title;
  std::string description;
  std::string author;
  model::Severity severity = model::Severity::kMedium;
  std::vector<std::string> attack;  // Such as "T1053.003".
  std::string tactic;               // The first that it names.
  model::RuleSource source = model::RuleSource::kBlastcell;
  std::vector<std::string> categories;
  Test test;
  std::string after;     // Only facts after that rule's first match count.
  std::string distinct;  // It takes `count` different values of this field.
  size_t count = 1;
  bool hidden = false;    // It serves only other rules' `after`.
  bool telltale = false;  // Ordinary software has no use for the act.
  bool sees_routine = true;
};

struct UnsupportedRule {
  std::string file;
  std::string id;
  std::string reason;
};

struct RuleSet {
  static constexpr size_t kMaxFileBytes = 1 << 20;
  static constexpr size_t kMaxValues = 10'000;  // Of one rule.
  std::vector<Rule> rules;
  std::vector<UnsupportedRule> unsupported;

  // Adds the rules of one YAML file, or of all that are below a folder.
  void AddText(const std::string& file, std::string_view bytes, model::RuleSource source);
  Status AddFolder(const Path& folder, model::RuleSource source);
};

// Our own signatures. An error if any of them cannot be read.
Expected<const RuleSet*> BuiltInRules();

// The regular files below `folder` with one of these extensions in any letter case, in order.
Expected<std::vector<Path>> RuleFiles(const Path& folder,
                                      const std::vector<std::string>& extensions);

}  // namespace blastcell::behaviour
