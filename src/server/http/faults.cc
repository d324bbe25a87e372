#include "server/http/faults.h"

namespace blastcell::http {
namespace {

struct Row {
  Fault fault;
  int status;
  std::string_view code;
};

constexpr Row kRows[] = {
    {Fault::kLab, 500, "lab_failure"},     {Fault::kBadInput, 400, "bad_input"},
    {Fault::kNotFound, 404, "not_found"},  {Fault::kConflict, 409, "conflict"},
    {Fault::kBusy, 429, "busy"},           {Fault::kNoSpace, 507, "no_space"},
    {Fault::kTimeout, 504, "timeout"},     {Fault::kGuestLost, 502, "guest_lost"},
    {Fault::kCancelled, 409, "cancelled"}, {Fault::kUnreachable, 500, "lab_failure"},
};

const Row& RowOf(Fault fault) {
  for (const Row& row : kRows) {
    if (row.fault == fault) return row;
  }
  return kRows[0];
}

}  // namespace

int StatusOf(Fault fault) { return RowOf(fault).status; }

std::string_view CodeOf(Fault fault) { return RowOf(fault).code; }

Fault FaultOf(std::string_view code) {
  for (const Row& row : kRows) {
    if (row.code == code) return row.fault;
  }
  if (code == "rate_limited") return Fault::kBusy;
  if (code == "unauthorized" || code == "forbidden") return Fault::kBadInput;
  return Fault::kLab;
}

}  // namespace blastcell::http
