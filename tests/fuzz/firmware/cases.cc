// A firmware case file, as TOML and as JSON Lines.
#include "jobs/firmware/cases.h"

#include "jobs/firmware/step.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds(
      {"[[case]]\nname = 'a'\nhttp = 'GET /{v}'\nvalues = { v = ['1', '2'] }\n"
       "expect = { status = 200 }\nmutate = 2\n",
       R"({"name": "a", "command": "true"})"});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const char* name : {"cases.toml", "cases.jsonl"}) {
    const auto file = firmware::ParseCases(Input(data, size), name);
    if (file && !file->cases.empty()) (void)StepFor(file->cases.back(), {}, "192.0.2.1");
  }
  return 0;
}
