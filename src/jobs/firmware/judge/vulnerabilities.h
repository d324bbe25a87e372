#pragma once
#include "jobs/firmware/report.h"
#include "protocol/device.h"

namespace blastcell::firmware {

// The versions of one product that a record names. At least one of the bounds is there.
struct FeedRange {
  std::string product;  // As in a CPE: "a:busybox:busybox".
  std::optional<std::string> from, after, through, before;
};
BOOST_DESCRIBE_STRUCT(FeedRange, (), (product, from, after, through, before))

struct FeedRecord {
  std::string id;
  codec::Nullable<double> score;
  std::string summary;
  std::vector<FeedRange> ranges;
};
BOOST_DESCRIBE_STRUCT(FeedRecord, (), (id, score, summary, ranges))

// What src/fetch/tools/feed.py keeps of the NVD's files.
struct Feed : FeedSummary {
  std::vector<FeedRecord> kept;
};
BOOST_DESCRIBE_STRUCT(Feed, (FeedSummary), (kept))

// Sets the `exposure` of the components whose files are known.
void JudgeExposure(const std::vector<device::Process>& processes, Report& report);
// Sets `feed` and `vulnerabilities`, in place of any earlier ones.
void JudgeVulnerabilities(const std::optional<Feed>& feed, Report& report);

}  // namespace blastcell::firmware
