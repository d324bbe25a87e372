#include "jobs/triage/report.h"

namespace blastcell::triage {

std::vector<const VersionReport*> Report::TestedVersions() const {
  std::vector<const VersionReport*> all;
  all.reserve(versions.size() + 1);
  for (const VersionReport& version : versions) all.push_back(&version);
  if (patch && patch->patched) all.push_back(&*patch->patched);
  return all;
}

}  // namespace blastcell::triage

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::triage::Report>();
