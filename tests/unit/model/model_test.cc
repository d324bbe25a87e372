#include "codec/codec.h"
#include "model/envelope.h"
#include "model/fault_code.h"
#include "model/progress.h"
#include "tests/unit/support.h"

namespace blastcell::model {
namespace {

TEST(Envelope, StatusNeverGetsBetter) {
  Envelope report;
  EXPECT_TRUE(report.complete());
  report.MarkFailed("no guest");
  report.MarkIncomplete("no guest");
  report.MarkIncomplete("bad \xff byte");
  EXPECT_EQ(report.status, Completeness::kFailed);
  EXPECT_THAT(report.problems, testing::ElementsAre("no guest", "bad \\xff byte"));
}

TEST(Progress, AMessageHasTheLineAndTheData) {
  const ProgressEvent event{.kind = ProgressKind::kProcess, .text = "7 sh", .pid = 7};
  EXPECT_EQ(codec::Encode(ProgressMessage::Of(event)),
            R"({"kind":"process","text":"7 sh","pid":7,"line":"process: 7 sh"})");
}

TEST(Progress, AStoredLineGetsItsKindBack) {
  EXPECT_EQ(ProgressEvent::FromLine("network: dns a[.]example").kind, ProgressKind::kNetwork);
  for (const char* line : {"network: dns a", "base: booting", "step: 1", "process", ""}) {
    EXPECT_EQ(ProgressEvent::FromLine(line).Line(), line);
  }
}

TEST(Progress, WhatAGuestChoseIsBoundedAndInert) {
  const std::string hostile = "\x1b[2J" + std::string(100'000, 'x');
  const ProgressEvent event = ProgressEvent{.text = hostile, .host = hostile}.Bounded();
  const std::string both = event.text + event.host.value_or("");
  EXPECT_LT(both.size(), 1300U);
  EXPECT_THAT(both, testing::Not(HasSubstr("\x1b")));
}

TEST(FaultCode, SurvivesTheWayToAClient) {
  for (const Fault fault : {Fault::kBadInput, Fault::kBusy, Fault::kCancelled, Fault::kLab}) {
    EXPECT_EQ(FaultOf(CodeOf(fault)), fault);
  }
  EXPECT_EQ(FaultOf("of_a_later_release"), Fault::kLab);
}

}  // namespace
}  // namespace blastcell::model
