#pragma once
#include <string>
#include <vector>

#include "jobs/triage/report.h"
#include "jobs/triage/spec.h"

namespace blastcell::triage {

inline constexpr uint64_t kMaxPocBytes = 256 << 20;
inline constexpr char kPocDiffFile[] = "poc.diff";  // In the job's output.

// The PoC as received, and as it will run.
struct Poc {
  std::string name;
  std::string sha256;  // Of a file's bytes, or templates::HashTree of a folder.
  Path folder;         // What goes into kPocFolder.
  std::vector<Edit> edits;
  std::string diff;  // Unified, from what was received to what will run.
};

inline constexpr char kSendRequest[] = "/var/triage/send-request";  // guest/triage/send_request.py

std::string PocInGuest(const Spec& spec);  // What `{poc}` stands for.
// The command for a PoC that is a raw HTTP request or a curl line. Otherwise it is empty.
std::string UsualCommand(const Spec& spec);

// Writes the PoC below `folder`, which must not exist, with the declared edits. A shell script
// with Windows line ends gets Unix ones, and that is an edit too. A replacement that changes
// nothing, or the length of a binary file, is kBadInput.
Expected<Poc> PreparePoc(const Spec& spec, const Path& inputs, const Path& folder);

// Empty for equal texts.
std::string UnifiedDiff(const std::string& name, const std::string& before,
                        const std::string& after);

}  // namespace blastcell::triage
