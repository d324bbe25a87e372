// A triage file, which has a template file within it, and a network profile.
#include "engine/network/profile.h"
#include "jobs/triage/spec.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds({std::string(triage::StarterFile()),
                     "[[dns]]\nname = '*.a.example'\nnxdomain = true\n[[port]]\nport = 1\nbody = "
                     "'x'\n[[http]]\nurl = 'http://a.example/*'\nstatus = 404\n"});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const auto document = templates::ParseDocument(Input(data, size), "file")) {
    (void)triage::ParseSpec(*document, ".");
  }
  (void)network::ParseProfile(Input(data, size));
  return 0;
}
