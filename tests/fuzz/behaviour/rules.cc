// A Sigma rule: its fields, modifiers and condition.
#include "behaviour/rules/rule.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace blastcell::behaviour;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds({R"(id: r
level: high
tags: [attack.execution, attack.t1059.004]
logsource: {category: process_creation}
detection:
  s1: {CommandLine|contains|all: [a, 'b*c'], Image|endswith: /sh}
  s2: {DestinationIp|cidr: 192.0.2.0/28, CommandLine|re|i: '^a'}
  words: [x, y]
  condition: (1 of s* or all of them) and not words
)"});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  RuleSet set;
  set.AddText("file", Input(data, size), model::RuleSource::kSigma);
  for (const Rule& rule : set.rules) {
    rule.test({.fields = {{"CommandLine", "a bc"}, {"DestinationIp", "192.0.2.9"}}});
  }
  return 0;
}
