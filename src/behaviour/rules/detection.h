#pragma once
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "behaviour/rules/fact.h"

// The `detection` of a Sigma rule. Errors are kBadInput, and say what is not supported.
namespace blastcell::behaviour {

using Test = std::function<bool(const Fact&)>;
Test AllOf(std::vector<Test> tests);
Test AnyOf(std::vector<Test> tests);

// `key` is a field with its modifiers, as in "Image|endswith"; without a field, the values are
// keywords. A value of nothing stands for null.
Expected<Test> CompileField(const std::string& key,
                            const std::vector<std::optional<std::string>>& values);
Expected<Test> CompileCondition(const std::string& condition,
                                const std::map<std::string, Test>& selections);

}  // namespace blastcell::behaviour
