#pragma once
#include "codec/describe.h"

namespace blastcell::detonate {

// A reason why the sample may not have shown what it can do.
struct Doubt {
  std::string reason;
  std::string suggestion;
  bool starved = false;  // The lab did not keep up, so another run may well do better.

  static void Annotate(codec::Notes<Doubt>& notes) { notes(&Doubt::starved).Defaulted(); }
};
BOOST_DESCRIBE_STRUCT(Doubt, (), (reason, suggestion, starved))

}  // namespace blastcell::detonate
