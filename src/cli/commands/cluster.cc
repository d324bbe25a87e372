#include <csignal>

#include "base/install.h"
#include "base/text.h"
#include "cli/listing.h"
#include "server/cluster/import.h"
#include "server/cluster/worker_records.h"

namespace blastcell::cli {
namespace {

Row WorkerRow(const cluster::WorkerStatus& worker) {
  return {worker.id,
          codec::WordFor(worker.state),
          worker.backend.value_or(""),
          Cat(worker.jobs.size(), "/", worker.slots),
          Cat(worker.sandboxes),
          FormatSize(worker.free_memory_bytes),
          FormatSize(worker.cache_bytes),
          ShortTime(worker.seen_at.value_or(""))};
}

Expected<int> ListWorkers(Session& session) {
  const Row heading{"NAME",      "STATE",       "BACK END", "JOBS",
                    "SANDBOXES", "FREE MEMORY", "CACHE",    "SEEN"};
  return PrintList(session, "/v1/workers", heading, WorkerRow);
}

Expected<int> Import(Session& session, const std::string& file) {
  const cluster::Settings settings = TRY(cluster::ReadSettings(file));
  TRY(client::StopServer(HomeFolder(), /*only_if_unused=*/true));
  std::signal(SIGPIPE, SIG_IGN);
  const auto counts = TRY(cluster::Import(settings, HomeFolder(), Say));
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(Cat(kind, ": ", count));
  return PrintResult(session, counts,
                     parts.empty() ? "nothing new to import" : "imported " + Join(parts, ", "));
}

}  // namespace

void AddClusterCommand(Command& root) {
  root.Add("workers", "List a cluster's workers").Run(ListWorkers);
  Command& group = root.Add("cluster", "Look after a cluster");
  AddForEach(group, "drain", "Have workers finish their jobs, move their sandboxes and exit",
             "POST", "/v1/workers", "/drain");
  Command& command = group.Add("import", "Copy this host's state folder into a cluster");
  auto& file = command.Keep<std::string>();
  command.Option("--cluster", file, "The cluster file").Shown("FILE").Required();
  command.Run([&file](Session& session) { return Import(session, file); });
}

}  // namespace blastcell::cli
