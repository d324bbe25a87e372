#pragma once
#include "codec/describe.h"

namespace blastcell::model {

// A variable is one of the environment, and the survey is what describes the machine.
enum class DataKind { kCredential, kVariable, kDocument, kHistory, kSurvey };
BOOST_DESCRIBE_ENUM(DataKind, kCredential, kVariable, kDocument, kHistory, kSurvey)

// The data was found in the traffic; or it reached a process that sent unreadable bytes; or one
// that only contacted the host.
enum class FlowProof { kContent, kChain, kContact };
BOOST_DESCRIBE_ENUM(FlowProof, kContent, kChain, kContact)

// Data of the guest's that left it.
struct Flow {
  DataKind kind = DataKind::kCredential;
  std::string what;
  std::string to;
  std::string service;
  FlowProof proof = FlowProof::kContent;
  std::vector<std::string> encodings;
  codec::Nullable<int> process;
  int64_t time_ms = 0;

  static void Annotate(codec::Notes<Flow>& notes) {
    notes.About("A decoy, or a fact about the machine, that was sent to a host.");
    notes(&Flow::what).About("A path, the name of a variable (* for all), or what the fact is.");
    notes(&Flow::encodings).About("What it was wrapped in, from the outside in.");
    notes(&Flow::process).About("The one that contacted the host.");
  }
};
BOOST_DESCRIBE_STRUCT(Flow, (), (kind, what, to, service, proof, encodings, process, time_ms))

}  // namespace blastcell::model
