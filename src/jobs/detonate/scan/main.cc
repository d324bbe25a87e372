// blastcell-scan yara|search|zip: matches rules against files, searches or packs them, in a jail.
#include "jobs/detonate/scan/tasks.h"

int main(int argc, char** argv) {
  using namespace blastcell;
  using namespace blastcell::detonate;
  if (argc != 2) return 2;
  const std::string_view name = argv[1];
  const ScanTask task = name == "zip" ? ZipTask() : name == "search" ? SearchTask() : YaraTask();
  return Serve([&](Packet& packet) -> Status {
    const auto request = TRY(wire::Decode<ScanRequest>(packet.bytes));
    return task(request, packet.fds.empty() ? -1 : packet.fds[0].get());
  });
}
