#include "server/serve/serve.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/install.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "jobs/local_runner.h"
#include "jobs/uploads.h"
#include "server/api/all_kinds.h"
#include "server/api/outbox.h"
#include "server/api/relay.h"
#include "server/api/retention.h"
#include "server/api/services.h"
#include "server/client/private_server.h"
#include "server/cluster/cluster_runner.h"
#include "server/cluster/housekeeping.h"
#include "server/cluster/shared_uploads.h"
#include "server/cluster/worker.h"
#include "server/serve/process.h"
#include "server/serve/routes.h"

namespace blastcell::api {
namespace {

Expected<int64_t> NumberSetting(const char* name, int64_t fallback, int64_t most) {
  const std::string text = Environment(name);
  if (text.empty()) return fallback;
  const auto number = ParseInteger(Trim(text));
  if (number && *number >= 1 && *number <= most) return *number;
  return Fail(Fault::kBadInput, name, " must be a whole number from 1 to ", most, ", not '",
              Printable(text), "'");
}

struct JobLimits {
  size_t slots = 0;
  Retention::Limits keep;
};

Expected<JobLimits> JobLimitsFromEnvironment() {
  const int64_t cores = std::thread::hardware_concurrency();
  JobLimits limits;
  limits.slots = TRY(NumberSetting("BLASTCELL_JOBS", std::max<int64_t>(cores, 4), 1000));
  limits.keep.days = TRY(NumberSetting("BLASTCELL_KEEP_DAYS", 0, 36500));
  limits.keep.megabytes = TRY(NumberSetting("BLASTCELL_KEEP_MB", 0, 1 << 30));
  return limits;
}

// The lab and its templates, which every server opens in the same way.
struct Engine {
  sandbox::Host host;
  std::unique_ptr<templates::Catalog> catalog;

  static Expected<Engine> Open(sandbox::LabSettings settings) {
    sandbox::Host host = TRY(sandbox::OpenHost(std::move(settings)));
    auto catalog = TRY(templates::Catalog::Open(templates::BuildContextOf(host)));
    return Engine{std::move(host), std::move(catalog)};
  }

  [[nodiscard]] jobs::Facilities ForJobs() const { return jobs::Facilities::Of(host, *catalog); }

  [[nodiscard]] Services ForRoutes(jobs::Runner& runner, jobs::Uploads& uploads, Server& server,
                                   cluster::Fleet* fleet) const {
    return {*host.lab,        host.settings, host.store, host.snapshots,
            host.certificate, host.scratch,  *catalog,   runner,
            uploads,          server,        fleet};
  }
};

void AttachRoutes(Services& services) {
  AddAllRoutes(services.server.router());
  services.server.router().Attach(services);
}

// In what the servers of a single host and of a cluster differ, once they are put together.
struct Duties {
  Retention::Limits keep;
  int signals_to_absorb = 0;
  std::function<void()> tick;   // Every second.
  std::function<void()> leave;  // Once no call is served any more.
};

void ServeUntilStopped(Services& services, const Duties& duties,
                       const std::function<void(Server&)>& ready) {
  Server& server = services.server;
  const StopSignals signals(server, duties.signals_to_absorb);
  const Retention retention(services, duties.keep);
  std::optional<Outbox> outbox;
  if (const auto& webhook = server.settings().webhook) {
    outbox.emplace(*webhook, services.jobs, services.store);
  }
  ready(server);
  server.Run([&] {
    duties.tick();
    if (!Exists(client::SocketPath(server.settings().home))) server.RequestStop();
  });
  services.jobs.Suspend();
  // Those who follow a job are told why it ends, lest they start the next server at once.
  for (const Deadline soon = After(1s); server.active_calls() > 0 && Now() < soon;) {
    std::this_thread::sleep_for(2ms);
  }
  server.HangUp();
  duties.leave();
}

void LeaveHost(Services& services) {
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    if (box->Describe().state != sandbox::State::kHibernated) (void)services.lab.Delete(box->id());
  }
  const Deadline deadline = After(3s);
  while (services.jobs.load().running > 0 && Now() < deadline) std::this_thread::sleep_for(5ms);
  if (services.server.Drain(deadline) && services.jobs.load().running == 0) return;
  // All that was acknowledged is on disk, and guests die with this process.
  Log("stopped without waiting for the work under way");
  _exit(0);
}

}  // namespace

Status Serve(ServerSettings settings, sandbox::LabSettings lab_settings,
             const std::function<void(Server&)>& ready) {
  const JobLimits limits = TRY(JobLimitsFromEnvironment());
  const std::chrono::seconds linger(TRY(NumberSetting("BLASTCELL_LINGER", 60, 86400)));
  settings.home = lab_settings.home;
  settings.build_stamp = client::BuildStamp();
  settings.settings_stamp = client::SettingsStamp();
  TRY(BecomeServerOf(settings.home));

  const Engine engine = TRY(Engine::Open(std::move(lab_settings)));
  const sandbox::Host& host = engine.host;
  jobs::Uploads uploads(host.scratch, host.settings.spare_disk_bytes);
  Server server(std::move(settings), host.store);
  TRY(server.Listen());
  const auto runner =
      TRY(jobs::OpenLocalRunner(engine.ForJobs(), host.store, AllKinds(), limits.slots));
  Services services = engine.ForRoutes(*runner, uploads, server, nullptr);
  AttachRoutes(services);

  Deadline last_in_use = Now();
  const auto tick = [&] {
    uploads.DropStale();
    if (server.active_calls() > 0 || services.InUse()) last_in_use = Now();
    const bool unwanted = Now() > std::max(last_in_use, server.last_call()) + linger;
    if (server.settings().is_private && unwanted) server.RequestStop();
  };
  const auto leave = [&] { LeaveHost(services); };
  ServeUntilStopped(services, {.keep = limits.keep, .tick = tick, .leave = leave}, ready);
  return {};
}

Status ServeInCluster(ServerSettings settings, sandbox::LabSettings lab_settings,
                      const ClusterRole& role, const std::function<void(Server&)>& ready) {
  const JobLimits limits = TRY(JobLimitsFromEnvironment());
  const Path home = settings.home = lab_settings.home;
  lab_settings.home = cluster::MemberHome(home);
  TRY(BecomeServerOf(home));

  const auto fleet = TRY(cluster::Fleet::Join(role.settings, lab_settings.home));
  SetSteadyMillis(TRY(fleet->records.ServerTime()));  // So that all hosts agree on lifetimes.
  Server server(std::move(settings), fleet->store);
  const sandbox::Membership bystander{"", fleet->store, fleet->files};
  lab_settings.membership = &bystander;
  std::unique_ptr<cluster::Worker> worker;
  if (role.is_worker) {
    cluster::Worker::Options options{role.name, limits.slots, role.drain_time,
                                     client::SocketPath(home), [&server] { server.RequestStop(); }};
    worker = TRY(cluster::Worker::Enlist(*fleet, std::move(options), lab_settings));
  }
  const Engine engine = TRY(Engine::Open(std::move(lab_settings)));
  const sandbox::Host& host = engine.host;
  const auto uploads = cluster::SharedUploads(*fleet, host.scratch, host.settings.spare_disk_bytes);
  const auto runner = cluster::OpenClusterRunner(*fleet, AllKinds(), host.scratch);
  Services services = engine.ForRoutes(*runner, *uploads, server, fleet.get());
  AttachRoutes(services);
  TRY(server.Listen());

  Duties duties;
  if (worker) {
    TRY(worker->Start(engine.ForJobs(), AllKinds()));
    duties.signals_to_absorb = 1;
  } else {
    RelayToWorkers(server.router(), services);
    cluster::StartHousekeeping(*fleet);
    duties.keep = limits.keep;
  }
  duties.tick = [&] {
    if (worker && StopSignals::AnyCame()) worker->Drain();
  };
  duties.leave = [&] {
    if (worker) worker->Leave();
    _exit(0);  // The cluster's threads never end, and all that matters is stored.
  };
  ServeUntilStopped(services, duties, ready);
  return {};
}

}  // namespace blastcell::api
