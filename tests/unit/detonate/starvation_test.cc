#include "jobs/detonate/starvation.h"

#include <sys/wait.h>

#include <csignal>

#include "base/json.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

constexpr char kServed[] = R"({"connections": [{"protocol": "tcp", "address": "198.18.0.1",
  "port": 443, "source_port": 4000, "outcome": "faked", "tls": true, "service": "http"}]})";

// One process that lives for five seconds, on a host that takes `percent` of them.
struct Scene {
  std::string exe = "/usr/bin/python3";
  int status = 0;
  int percent = 60;
  std::vector<int> ports = {53, 443};
  Json network = Must(ParseJson(kServed));
  int64_t skipped_ms = 0;

  [[nodiscard]] std::string Cause() const {
    const Deadline start = Deadline() + 1h;
    detonate::Run run{.ending = "exited", .lag = model::Lag(start)};
    for (Millis at = 100ms; at <= 5s; at += 100ms) run.lag.Add({start + at, Millis(percent)});
    Activity activity;
    activity.processes = {{.id = 1,
                           .exe = exe,
                           .end_ms = 5000 + skipped_ms,
                           .wait_status = status,
                           .skipped_ms = skipped_ms,
                           .exit_heard = start + 5s}};
    for (const int port : ports) {
      activity.sockets.push_back({1, 0, "connect", port == 53 ? "udp" : "tcp", "198.18.0.1", port});
    }
    return FindStarvation(run, activity, network);
  }
};

Json WithTlsFailure(const char* reason) {
  Json network = Must(ParseJson(kServed));
  network["tls_failures"].push_back({{"source_port", 4000}, {"reason", reason}});
  return network;
}

TEST(Starvation, LoadAloneCastsNoDoubt) {
  EXPECT_EQ(Scene{}.Cause(), "");
  EXPECT_EQ((Scene{.status = SIGALRM, .ports = {}, .skipped_ms = 60'000}.Cause()), "");
  EXPECT_EQ((Scene{.status = W_EXITCODE(1, 0)}.Cause()), "");
  EXPECT_EQ((Scene{.status = SIGTERM, .ports = {}}.Cause()), "");
  EXPECT_EQ((Scene{.network = WithTlsFailure("tlsv1 alert unknown ca")}.Cause()), "");
}

TEST(Starvation, GivingUpCountsOnlyWhileTheLabWasBehind) {
  for (Scene scene : {Scene{.exe = "/usr/bin/curl", .status = W_EXITCODE(28, 0)},
                      Scene{.exe = "/usr/bin/timeout", .status = W_EXITCODE(124, 0), .ports = {}},
                      Scene{.status = SIGALRM, .ports = {}}, Scene{.status = SIGTERM},
                      Scene{.status = W_EXITCODE(1, 0), .ports = {53}},
                      Scene{.network = WithTlsFailure("unexpected eof while reading")}}) {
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
  scene.network["connections"][0]["outcome"] = "allowed";
  EXPECT_THAT(scene.Cause(), HasSubstr("sleeps were skipped while it waited for a real peer"));
}

}  // namespace
}  // namespace blastcell::detonate
