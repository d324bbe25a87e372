#pragma once
#include "engine/sandbox/sandbox.h"

// What a worker can be asked through server/cluster/rpc.h. The calls between the workers of one job
// are in server/cluster/offers.cc.
namespace blastcell::cluster {

// Dialled: a connection to the worker's own API. kBusy if the sandbox is not there just now.
struct ApiRequest {
  static constexpr char kName[] = "api";

  std::string sandbox;  // Empty if the connection is for none.
};
BOOST_DESCRIBE_STRUCT(ApiRequest, (), (sandbox))

// Take up a hibernated sandbox that nobody holds, and bring it to `state`.
struct TakeUpRequest {
  static constexpr char kName[] = "take-up";

  std::string id;
  sandbox::State state = sandbox::State::kHibernated;
  bool must_fit = true;  // As in Lab::TakeUp.

  static void Annotate(codec::Notes<TakeUpRequest>& notes) {
    notes(&TakeUpRequest::must_fit).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(TakeUpRequest, (), (id, state, must_fit))

// Finish the jobs, move the sandboxes and exit.
struct DrainRequest {
  static constexpr char kName[] = "drain";
};
BOOST_DESCRIBE_STRUCT(DrainRequest, (), ())

// Let go of the files that nothing uses.
struct TidyRequest {
  static constexpr char kName[] = "tidy";
};
BOOST_DESCRIBE_STRUCT(TidyRequest, (), ())

// Read this job's record again, since it has changed.
struct LookRequest {
  static constexpr char kName[] = "look";

  std::string job;
};
BOOST_DESCRIBE_STRUCT(LookRequest, (), (job))

}  // namespace blastcell::cluster
