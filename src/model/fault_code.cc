#include "model/fault_code.h"

#include <utility>

namespace blastcell::model {
namespace {

constexpr std::pair<Fault, std::string_view> kFaultCodes[] = {
    {Fault::kBadInput, "bad_input"},   {Fault::kNotFound, "not_found"},
    {Fault::kConflict, "conflict"},    {Fault::kBusy, "busy"},
    {Fault::kNoSpace, "no_space"},     {Fault::kTimeout, "timeout"},
    {Fault::kGuestLost, "guest_lost"}, {Fault::kCancelled, "cancelled"},
};

}  // namespace

std::string_view CodeOf(Fault fault) {
  for (const auto& [its_fault, code] : kFaultCodes) {
    if (its_fault == fault) return code;
  }
  return "lab_failure";
}

Fault FaultOf(std::string_view code) {
  for (const auto& [fault, its_code] : kFaultCodes) {
    if (its_code == code) return fault;
  }
  return Fault::kLab;
}

}  // namespace blastcell::model
