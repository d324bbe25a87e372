#include "jobs/firmware/judge/repairs.h"

#include "jobs/firmware/judge/goal.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

using testing::ElementsAre;

device::Survey Stalled() {
  using enum device::Want::Kind;
  return {.crashes = {{"rc", 11}},
          .unknown_nvram = {"lan_ifname"},
          .nvram_used = true,
          .wants = {{kDevice, "/dev/gpio", "led"},
                    {kDevice, "/dev/given", "led", true},
                    {kProc, "/proc/board \"x\"", "rc"},
                    {kProc, "/proc/net/ip_conntrack", "rc"},
                    {kInterface, "ra0", "ifconfig"},
                    {kInterface, "br0", "ifconfig"},
                    {kInterface, "eth0.1", "ifconfig"},
                    {kIoctl, "0x89f3", "switch"}},
          .processes = {{"calibrate", "/sbin/calibrate", {}, "rcS", "read(/dev/ttyS1)"},
                        {"httpd", "/bin/httpd", {}, "rcS"},
                        {"getty", "/sbin/getty", {}, "init", "read(/dev/console)"},
                        {"dnsmasq", "/sbin/dnsmasq", {}, "", "poll"}}};
}

Shims WithAllRepairs() {
  Shims shims;
  for (const Repair kind : kRepairs) shims = WithRepair(shims, kind, Stalled(), "/bin/httpd");
  return shims;
}

TEST(Repairs, SupplyOnlyHardwareAndSpareTheWebServer) {
  const Shims shims = WithAllRepairs();
  EXPECT_EQ(shims.models,
            (device::Models{{"/dev/gpio"}, {{"/proc/board \"x\"", "0\n"}}, {"ra0"}, {0x89f3}}));
  EXPECT_TRUE(shims.unset_nvram_is_null);
  EXPECT_FALSE(shims.nvram_defaults);
  EXPECT_THAT(shims.files, ElementsAre(device::Pair{"/sbin/calibrate", "#!/bin/sh\nexit 0\n"}));
}

TEST(Repairs, WhatAProcessLoopsOnComesFirst) {
  device::Survey survey = Stalled();
  EXPECT_EQ(RepairsInOrder(survey)[0], Repair::kSkipProgram);
  survey.processes.clear();
  EXPECT_EQ(RepairsInOrder(survey)[0], Repair::kDevices);
  survey.wants.back().times = 4096;
  EXPECT_EQ(RepairsInOrder(survey)[0], Repair::kIoctls);
}

TEST(Repairs, AreMadeOnceAndCanBeTakenBack) {
  Shims shims = WithAllRepairs();
  for (const Repair kind : kRepairs) {
    EXPECT_EQ(WithRepair(shims, kind, Stalled(), "/bin/httpd"), shims);
  }
  for (const Repair kind : kRepairs) shims = WithoutRepair(shims, kind, {});
  EXPECT_EQ(shims, Shims());
}

TEST(Repairs, AreReadAsTheyWereWritten) {
  Shims shims = WithAllRepairs();
  shims.init = "/sbin/rc";
  shims.nvram = {{"LAN_ip.1", "a\\b\x7f"}};
  Shims read = Must(ParseShims(AsToml(shims), "shims.toml"));
  read.sha256.clear();
  EXPECT_EQ(read, shims) << AsToml(read);
}

TEST(Repairs, AMistakeInShimsNamesItsLine) {
  for (const char* line : {"devices = ['gpio']", "proc = { board = '1' }", "interfaces = ['a b']",
                           "ioctls = ['many']"}) {
    EXPECT_THAT(ErrorOf(ParseShims(Cat("\n", line), "s.toml")), HasSubstr("s.toml:2")) << line;
  }
}

TEST(Repairs, AdviceNamesTheProcessAndItsCall) {
  EXPECT_THAT(Diagnose(Stalled()),
              ElementsAre("rcS waits for calibrate, which is in read(/dev/ttyS1)",
                          "rcS waits for httpd, which is running",
                          testing::StartsWith("it looked in vain for /dev/gpio (led), ")));
}

TEST(Goal, IsTheWebPageAndNotAnyPortOfItsServer) {
  const auto service = [](uint16_t port, int status) {
    return Service{.port = port, .process = "httpd", .lan = Reach::kOpen, .http_status = status};
  };
  const Goal web = {.web_server = "/usr/bin/httpd"};
  EXPECT_TRUE(web.IsMetBy(service(80, 401)));
  EXPECT_TRUE(web.IsMetBy(service(81, 200)));
  EXPECT_FALSE(web.IsMetBy(service(80, 503)));
  EXPECT_FALSE(web.IsMetBy(service(1900, 404)));
  EXPECT_TRUE(Goal{1900}.IsMetBy(service(1900, 404)));
  EXPECT_FALSE(Goal{22}.IsMetBy(service(80, 200)));
  EXPECT_FALSE(Goal().IsMetBy({.port = 23, .lan = Reach::kBlocked}));
}

}  // namespace
}  // namespace blastcell::firmware
