#pragma once
#include "behaviour/rules/fact.h"

// The trace in the terms of auditd's records, for the Sigma rules that are written against those.
namespace blastcell::behaviour {

inline constexpr char kAuditCategory[] = "auditd";

bool IsAuditField(std::string_view field);
// Fails if a rule asks for a record type or a system call that the trace would never show.
Status CheckAuditValue(const std::string& key, const std::string& value);
void ForEachAuditRecord(const Activity& activity, const FactHandler& handle);

}  // namespace blastcell::behaviour
