#include "jobs/firmware/unpack_result.h"

#include "base/text.h"
#include "jobs/firmware/listing.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

constexpr char kWholeResult[] = R"({"problems": [], "entropy": [7.5], "layers": [],
  "rootfs": {"layer": 0, "filesystem": "tar", "arch": null, "endian": null, "regular_files": 1,
             "symlinks": 0, "folders": 0, "devices": 0, "bytes": 4},
  "findings": [{"id": "certificate", "severity": "info", "title": "TITLE", "path": "/a",
                "detail": "", "layer": 0}],
  "startup": [], "components": [],
  "filesystems": [{"id": 3, "role": "data", "filesystem": "tar", "layer": 0, "folder": "",
                   "regular_files": 1, "symlinks": 0, "bytes": 4, "archive": "../../store.db"}],
  "hints": {"inits": ["INIT"], "web_server": "", "uses_nvram": false, "nvram": [], "secrets": []}})";

TEST(UnpackResult, AnUnknownFormatIsAResultAndNoError) {
  Report report;
  Must(ParseUnpackResult(R"({"problems": ["no known format"], "entropy": [8.0]})")).AddTo(report);
  EXPECT_EQ(report.status, model::Completeness::kFailed);
  EXPECT_THAT(report.problems, testing::ElementsAre("no known format"));
  EXPECT_THAT(ItemsOf(report.entropy), testing::ElementsAre(8.0));
  EXPECT_STREQ(FailureOf(report), "The image was not unpacked");
  EXPECT_STREQ(FailureOf(Report()), "The lab failed");
}

TEST(UnpackResult, TheGuestDoesNotNameTheExports) {
  const UnpackResult result = Must(ParseUnpackResult(kWholeResult));
  EXPECT_EQ(ItemsOf(result.filesystems).at(0).archive, "filesystem-3.tar");
}

TEST(UnpackResult, LongTextsAreCutAtAnyDepth) {
  const std::string endless(3 * kMaxTextBytes, 'x');
  const std::string answer =
      ReplaceAll(ReplaceAll(kWholeResult, "TITLE", endless), "INIT", endless);
  const UnpackResult result = Must(ParseUnpackResult(answer));
  EXPECT_EQ(ItemsOf(result.findings).at(0).title.size(), kMaxTextBytes);
  EXPECT_EQ(result.hints.value_or(Hints()).inits.at(0).size(), kMaxTextBytes);
}

TEST(UnpackResult, WhatIsMalformedIsAFailureOfTheLab) {
  const std::string too_many = Join(std::vector<std::string>(kMaxListItems + 1, "0"), ",");
  const std::tuple<const char*, std::string, const char*> mistakes[] = {
      {"7.5", too_many, "entropy must have at most 20000 items"},
      {"\"bytes\": 4", "\"bytes\": -4", "rootfs.bytes must"},
      {"\"info\"", "\"dire\"", "findings[0].severity must"},
      {"\"startup\": [],", "", "lacks the rest"},
      {kWholeResult, R"({"problems": []})", "the result is empty"},
      {kWholeResult, "Killed", "the unpacker's result"}};
  for (const auto& [from, to, message] : mistakes) {
    const auto result = ParseUnpackResult(ReplaceAll(kWholeResult, from, to));
    ASSERT_FALSE(result) << message;
    EXPECT_EQ(result.error().fault, Fault::kLab);
    EXPECT_THAT(result.error().message, HasSubstr(message));
  }
}

TEST(Listing, TakesAnyOwnerButNoFileWithoutAPath) {
  const std::string line = R"({"path": "/a", "type": "fifo", "mode": "0644", "uid": -1,)"
                           R"( "gid": 99999999999999999999999})";
  EXPECT_EQ(Must(ParseListing(line)).size(), 1);
  EXPECT_THAT(ErrorOf(ParseListing(ReplaceAll(line, "/a", ""))), HasSubstr("is malformed"));
}

}  // namespace
}  // namespace blastcell::firmware
