#pragma once
#include "jobs/firmware/cases.h"

// An input is the part of a case that the fuzzer changes. For a raw case that is its bytes. For an
// HTTP case it is the target, each header's value and the body, with a line feed between them.
namespace blastcell::firmware {

inline constexpr size_t kMaxInputBytes = 16 << 10;

bool CanBeFuzzed(const Case& one);
std::string InputOf(const Case& one);
// The request stays well-formed and valid as text: a byte that would spoil that is written as %XX.
// The case has no expectations.
Case WithInput(Case one, std::string_view input);

}  // namespace blastcell::firmware
