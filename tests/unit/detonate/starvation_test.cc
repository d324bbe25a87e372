#include "jobs/detonate/judge/starvation.h"

#include <sys/wait.h>

#include <csignal>

#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

model::Traffic OneServedConnection() {
  model::Traffic traffic;
  traffic.connections = {{.address = "198.18.0.1",
                          .port = 443,
                          .source_port = 4000,
                          .outcome = model::ConnectionOutcome::kFaked,
                          .service = "http",
                          .tls = true}};
  return traffic;
}

// One process that lives for five seconds, on a host that takes `percent` of them.
struct Scene {
  std::string exe = "/usr/bin/python3";
  int status = 0;
  int percent = 60;
  std::vector<int> ports = {53, 443};
  model::Traffic network = OneServedConnection();
  int64_t skipped_ms = 0;

  [[nodiscard]] std::string Cause() const {
    const Deadline start = Deadline() + 1h;
    behaviour::Run run{.lag = model::Lag(start)};
    run.ending = model::RunEnding::kExited;
    for (Millis at = 100ms; at <= 5s; at += 100ms) run.lag.Add({start + at, Millis(percent)});
    behaviour::Activity activity;
    activity.processes = {{.id = 1,
                           .exe = exe,
                           .end_ms = 5000 + skipped_ms,
                           .wait_status = status,
                           .skipped_ms = skipped_ms,
                           .exit_heard_ms = Millis(1h + 5s).count()}};
    for (const int port : ports) {
      activity.sockets.push_back(
          {.process = 1,
           .protocol = port == 53 ? model::SocketProtocol::kUdp : model::SocketProtocol::kTcp,
           .address = "198.18.0.1",
           .port = port});
    }
    return FindStarvation(run, activity, network);
  }
};

model::Traffic WithTlsFailure(bool refused) {
  model::Traffic network = OneServedConnection();
  model::TlsFailure& failure = network.tls_failures.emplace_back();
  failure.source_port = 4000;
  failure.refused = refused;
  return network;
}

TEST(Starvation, LoadAloneCastsNoDoubt) {
  EXPECT_EQ(Scene{}.Cause(), "");
  EXPECT_EQ((Scene{.status = SIGALRM, .ports = {}, .skipped_ms = 60'000}.Cause()), "");
  EXPECT_EQ((Scene{.status = W_EXITCODE(1, 0)}.Cause()), "");
  EXPECT_EQ((Scene{.status = SIGTERM, .ports = {}}.Cause()), "");
  EXPECT_EQ((Scene{.network = WithTlsFailure(/*refused=*/true)}.Cause()), "");
}

TEST(Starvation, GivingUpCountsOnlyWhileTheLabWasBehind) {
  for (Scene scene : {Scene{.exe = "/usr/bin/curl", .status = W_EXITCODE(28, 0)},
                      Scene{.exe = "/usr/bin/timeout", .status = W_EXITCODE(124, 0), .ports = {}},
                      Scene{.status = SIGALRM, .ports = {}}, Scene{.status = SIGTERM},
                      Scene{.status = W_EXITCODE(1, 0), .ports = {53}},
                      Scene{.network = WithTlsFailure(/*refused=*/false)}}) {
    EXPECT_THAT(scene.Cause(), HasSubstr("had waited for the host during 3.0 s of its 5.0 s"));
    scene.percent = 5;
    EXPECT_EQ(scene.Cause(), "");
  }
}

TEST(Starvation, AStarvedGuestNeedsNoOtherSign) {
  EXPECT_THAT((Scene{.percent = 90, .ports = {}}.Cause()), HasSubstr("during 4.5 s of 5.0 s"));
}

TEST(Starvation, SkippingMustNotOutrunARealPeer) {
  Scene scene{.status = W_EXITCODE(1, 0), .percent = 0, .skipped_ms = 30'000};
  EXPECT_EQ(scene.Cause(), "");
  scene.network.connections[0].outcome = model::ConnectionOutcome::kAllowed;
  EXPECT_THAT(scene.Cause(), HasSubstr("sleeps were skipped while it waited for a real peer"));
}

}  // namespace
}  // namespace blastcell::detonate
