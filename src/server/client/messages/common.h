#pragma once
#include "model/job.h"

// The API's requests and replies, which the server and its clients share. This file has what all
// subjects use.
//
// A reply that has gained members over time has defaults, so that a client can read it from a
// server of an earlier release.
namespace blastcell::api {

using Metadata = std::map<std::string, std::string>;

inline constexpr double kLongestSeconds = 30 * 24 * 3600;  // Of a lifetime or a timeout.

inline void LimitTtl(codec::Rules& rules) {
  rules.Range(1, kLongestSeconds).About("Seconds until it is deleted, whatever it is doing.");
}

inline void LimitIdleTtl(codec::Rules& rules) {
  rules.Range(0, kLongestSeconds).About("Seconds without a call until it is deleted; 0: never.");
}

struct EventType {
  std::string_view name;
  codec::TypeGetter payload = nullptr;
};

// The name of a server-sent event, tied to the type of its data.
template <typename Payload>
struct Event : EventType {
  constexpr explicit Event(std::string_view its_name)
      : EventType{its_name, &codec::TypeOf<Payload>} {}
};

struct Refusal {
  std::string error;
  std::string code;

  static void Annotate(codec::Notes<Refusal>& notes) {
    notes.Name("Error");
    notes(&Refusal::error).About("One sentence for a person.");
    notes(&Refusal::code).About("A word for a program to decide on, such as not_found.");
  }
};
BOOST_DESCRIBE_STRUCT(Refusal, (), (error, code))

struct Line {
  std::string line;
};
BOOST_DESCRIBE_STRUCT(Line, (), (line))

// Any slow call may answer with these: progress, and then either its reply or its refusal.
inline constexpr Event<Line> kProgressEvent{"progress"};
inline constexpr Event<codec::Any> kResultEvent{"result"};
inline constexpr Event<Refusal> kErrorEvent{"error"};

// PUT /v1/sandboxes/{id}/owner and /v1/snapshots/{id}/owner
struct OwnerRequest {
  std::string owner;

  static void Annotate(codec::Notes<OwnerRequest>& notes) {
    notes(&OwnerRequest::owner).Size(0, 64).About("The name of a key.");
  }
};
BOOST_DESCRIBE_STRUCT(OwnerRequest, (), (owner))

// The query of a route that takes one file of an upload or of a job.
struct NameQuery {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(NameQuery, (), (name))

}  // namespace blastcell::api
