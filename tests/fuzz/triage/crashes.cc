// What a crashing guest prints.
#include "jobs/triage/judge/attempt.h"
#include "model/kernel_log.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace blastcell::triage;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds(
      {"==1==ERROR: AddressSanitizer: heap-buffer-overflow on address\n    #0 0x1 in parse a.c:3\n",
       "[ 1.0] BUG: kernel NULL pointer dereference\n[ 1.0] RIP: 0010:f+0x1/0x2\n[ 1.0] Call "
       "Trace:\n[ 1.0]  g+0x1/0x2\nKernel panic - not syncing: Fatal\n",
       "TID 1:\n#0  0x01 parse - /bin/toy\n    [ab]@0x1+0x2\n",
       "Traceback (most recent call last):\nModuleNotFoundError: No module named 'x'\n"});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = Input(data, size);
  for (const std::optional<Crash>& crash : {FindSanitizerReport(text), FindKernelCrash(text),
                                            std::optional(SignalCrash(11, "toy", text))}) {
    if (crash && crash->Signature().find('\x1b') != std::string::npos) std::abort();
  }
  (void)model::FindKernelPanic(text);
  const std::string said(text);
  (void)JudgeAttempt({.crash = true}, {.cores = {{"7", said}}, .services = {{said, said}}});
  (void)JudgeAttempt({.output = "x"}, {.poc = PocRun{{.status = 1}, said, said}});
  return 0;
}
