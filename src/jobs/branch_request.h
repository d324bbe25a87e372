#pragma once
#include "codec/describe.h"

namespace blastcell::jobs {

// Somebody wants a running job to fork its guest, and to run the copy too.
struct BranchRequest {
  std::string id;
  std::string by;      // The name of a key.
  codec::Any options;  // The job's kind knows their type.
};
BOOST_DESCRIBE_STRUCT(BranchRequest, (), (id, by, options))

}  // namespace blastcell::jobs
