#include "jobs/firmware/fuzz/mutator.h"

#include <sys/socket.h>

#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "jobs/firmware/fuzz/input.h"

namespace blastcell::firmware {
namespace {

Expected<std::string> NextInput(int socket) {
  uint32_t size = 0;
  TRY(ReadExactly(socket, WritableBytes(size), After(1min)));
  std::string input(size, '\0');
  TRY(ReadExactly(socket, input, After(1min)));
  return input;
}

}  // namespace

Status RunMutator(const Mutations& mutations, const Path& scratch) {
  const TempFolder folder = TRY(TempFolder::Create(scratch));
  for (size_t n = 0; n < mutations.corpus.size(); ++n) {
    TRY(WriteFile(folder.path() / Cat(n), mutations.corpus[n]));
  }
  const Fd words = TRY(MemoryFile(Join(mutations.words, "\n")));
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  // Executions are dear, so each changes one thing. Without coverage, only a pile of changes can
  // get far.
  const Process mutator = TRY(Process::Start(
      {.argv = {Libexec("blastcell-mutator"), Cat("-mutate_depth=", mutations.blind ? 5 : 1),
                Cat("-max_len=", kMaxInputBytes), "-len_control=0", "-reduce_inputs=0", "-reload=0",
                "-timeout=0", "-report_slow_units=0", "-rss_limit_mb=0", "-detect_leaks=0",
                Cat("-artifact_prefix=", folder.path(), "/"), folder.path()},
       .clean_env = true,
       .fds = {-1, -1, -1, theirs.get(), words.get()}}));
  theirs.Reset();
  while (!mutations.is_over()) {
    const Expected<std::string> input = NextInput(ours.get());
    if (!input) return Fail(Fault::kLab, "the mutator failed: ", input.error().message);
    Features features = TRY(mutations.execute(*input));
    features.push_back(kFeatures);  // libFuzzer gives up on a corpus that has none.
    const std::string_view bytes(reinterpret_cast<const char*>(features.data()),
                                 features.size() * sizeof features[0]);
    const auto size = static_cast<uint32_t>(bytes.size());
    TRY(WriteAll(ours.get(), Cat(BytesOf(size), bytes)));
  }
  return {};
}

}  // namespace blastcell::firmware
