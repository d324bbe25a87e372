// The categories and fields that rules may name (docs/signatures.md).
#include <algorithm>

#include "base/text.h"
#include "behaviour/rules/auditd.h"
#include "behaviour/rules/fact.h"

namespace blastcell::behaviour {

bool IsOneOf(std::string_view word, Words words) { return std::ranges::count(words, word) != 0; }

bool IsKnownCategory(std::string_view category) {
  return IsOneOf(category,
                 {"process_creation", "process_flood", "file_event", "file_write", "file_access",
                  "file_delete", "disk_change", "network_connection", "network_listen", "dns_query",
                  "conversation", "system_call", "traffic_pattern", "data_flow", "data_loss",
                  "served_code", kAuditCategory});
}

bool IsKnownField(std::string_view field) {
  static const std::vector<std::string> kFields = Split(
      // Sigma's.
      "Image CommandLine CurrentDirectory User LogonId ProcessId ParentImage ParentCommandLine "
      "ParentProcessId TargetFilename DestinationIp DestinationPort DestinationHostname Protocol "
      "Initiated QueryName "
      // Ours.
      "Exe Origin Installing Script Dropped Bundled Created NetworkInput NeighbourImage Operation "
      "Result Sample Silent OwnStore LinkTarget Mode Aspect Random Backdated Replaces Preserved "
      "Empty Added Removed Destination Outbound Argument Service Data Alias Attribute Capability "
      "Pattern Proof Kind Channel Asked Stock",
      ' ');
  return std::ranges::count(kFields, field) != 0 || IsAuditField(field);
}

}  // namespace blastcell::behaviour
