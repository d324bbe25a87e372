#include "engine/sandbox/console.h"

#include <sys/socket.h>

#include <future>

#include "tests/unit/support.h"

namespace blastcell::sandbox {
namespace {

bool Halts(std::string_view output) {
  auto [ours, theirs] = Must(SocketPair(SOCK_STREAM));
  std::promise<void> halted;
  const Console console(std::move(ours), [&] { halted.set_value(); });
  Must(WriteAll(theirs.get(), output));
  return halted.get_future().wait_for(3s) == std::future_status::ready;
}

TEST(Console, AHaltIsTheKernelsLastLine) {
  std::vector<std::pair<std::future<bool>, bool>> cases;
  for (const auto& [output, halts] :
       {std::pair{"a\r\n[   12.5] reboot: System halted\r\n", true},
        {"reboot: Power down\n", true},
        {"[1.0][ T1] reboot: Power off not available: System halted instead\r\n", true},
        {"[   12.5] reboot: System halted\r\nthe next line of an old log\r\n", false},
        {"last time: reboot: System halted\r\n", false},
        {"[   12.5] reboot: Restarting system\r\n", false}}) {
    cases.emplace_back(std::async(std::launch::async, Halts, output), halts);
  }
  for (size_t n = 0; n < cases.size(); ++n) EXPECT_EQ(cases[n].first.get(), cases[n].second) << n;
}

}  // namespace
}  // namespace blastcell::sandbox
