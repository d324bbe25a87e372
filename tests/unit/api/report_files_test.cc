#include "server/api/jobs.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

TEST(ReportFiles, AreOnlyThoseThatWeWrote) {
  for (const char* name : {"report.json", "iocs.csv", "members/2/branches/offline/report.html",
                           "first-run/capture.pcap", "b/sbom.cdx.json"}) {
    EXPECT_TRUE(IsReportFile(name)) << name;
  }
  for (const char* name :
       {"files/0f", "bodies/0f", "dropped.zip", "memory.raw", "tls-keys.log", "rootfs.tar",
        "evidence/1.0/report.json", "members/report.json", "members/1/files/report.json", ""}) {
    EXPECT_FALSE(IsReportFile(name)) << name;
  }
}

}  // namespace
}  // namespace blastcell::api
