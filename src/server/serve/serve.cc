#include "server/serve/serve.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/install.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "server/api/relay.h"
#include "server/api/retention.h"
#include "server/api/services.h"
#include "server/client/private_server.h"
#include "server/cluster/housekeeping.h"
#include "server/cluster/shared_runner.h"
#include "server/cluster/worker.h"
#include "server/serve/routes.h"

namespace blastcell::api {

#define ENTRY(Name) jobs::Kind Name##Kind();
#include "api_kinds.inc"
#undef ENTRY

namespace {

std::atomic<Server*> signalled_server = nullptr;
std::atomic<int> signals_to_absorb = 0;

Expected<int64_t> NumberSetting(const char* name, int64_t fallback, int64_t most) {
  const std::string text = Environment(name);
  if (text.empty()) return fallback;
  const auto number = ParseInteger(Trim(text));
  if (number && *number >= 1 && *number <= most) return *number;
  return Fail(Fault::kBadInput, name, " must be a whole number from 1 to ", most, ", not '",
              Printable(text), "'");
}

void PrepareProcess() {
  std::signal(SIGPIPE, SIG_IGN);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

// The lock is kept until the process ends, which is what `stop` waits for.
Status TakeServerLock(const Path& home) {
  TRY(client::MakeHome(home));
  Fd lock = TRY(OpenFile(client::ServerLockPath(home), O_RDWR | O_CREAT));
  for (const Deadline deadline = After(60s); flock(lock.get(), LOCK_EX | LOCK_NB) != 0;) {
    // One that no longer listens is on its way out.
    if (http::DialUnix(client::SocketPath(home)) || Now() > deadline) {
      return Fail(Fault::kConflict, "another server is using ", home);
    }
    std::this_thread::sleep_for(10ms);
  }
  lock.Release();
  return {};
}

Expected<int64_t> JobSlots() {
  const int64_t cores = std::thread::hardware_concurrency();
  return NumberSetting("BLASTCELL_JOBS", std::max<int64_t>(cores, 4), 1000);
}

Expected<Retention::Limits> RetentionLimits() {
  Retention::Limits keep;
  keep.days = TRY(NumberSetting("BLASTCELL_KEEP_DAYS", 0, 36500));
  keep.megabytes = TRY(NumberSetting("BLASTCELL_KEEP_MB", 0, 1 << 30));
  return keep;
}

std::vector<jobs::Kind> AllKinds() {
  std::vector<jobs::Kind> kinds;
#define ENTRY(Name) kinds.push_back(Name##Kind());
#include "api_kinds.inc"
#undef ENTRY
  return kinds;
}

void AddRoutes(Services& services) {
  AddAllRoutes(services.server.router());
  services.server.router().Attach(services);
}

void StopOnSignals(Server& server) {
  signalled_server = &server;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) {
      Server* running = signalled_server;
      if (running != nullptr && signals_to_absorb-- <= 0) running->RequestStop();
    });
  }
}

void WindUp(Services& services) {
  services.jobs.Suspend();
  // Those who follow a job are told why it ends, lest they start the next server at once.
  for (const Deadline soon = After(1s); services.server.active_calls() > 0 && Now() < soon;) {
    std::this_thread::sleep_for(2ms);
  }
  services.server.HangUp();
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
  const size_t parallelism = TRY(JobSlots());
  const std::chrono::seconds linger(TRY(NumberSetting("BLASTCELL_LINGER", 60, 86400)));
  const Retention::Limits keep = TRY(RetentionLimits());
  const Path home = settings.home = lab_settings.home;
  const uint64_t spare_disk_bytes = lab_settings.spare_disk_bytes;
  settings.build_stamp = client::BuildStamp();
  settings.settings_stamp = client::SettingsStamp();
  PrepareProcess();
  TRY(TakeServerLock(home));

  const auto lab = TRY(sandbox::Lab::Open(std::move(lab_settings)));
  const auto catalog = TRY(templates::Catalog::Open(*lab));
  jobs::Uploads uploads(lab->scratch(), spare_disk_bytes);
  Server server(std::move(settings), lab->store());
  TRY(server.Listen());
  const auto runner = TRY(jobs::Runner::Open(*lab, *catalog, AllKinds(), parallelism));
  Services services{*lab,           lab->settings(), lab->store(), lab->snapshots(),
                    lab->scratch(), *catalog,        *runner,      uploads,
                    server};
  AddRoutes(services);

  StopOnSignals(server);
  const Retention retention(services, keep);
  ready(server);
  Deadline last_in_use = Now();
  server.Run([&] {
    uploads.DropStale();
    if (server.active_calls() > 0 || services.InUse()) last_in_use = Now();
    const bool unwanted = Now() > std::max(last_in_use, server.last_call()) + linger;
    if ((server.settings().is_private && unwanted) || !Exists(client::SocketPath(home))) {
      server.RequestStop();
    }
  });
  signalled_server = nullptr;
  WindUp(services);
  return {};
}

Status ServeInCluster(ServerSettings settings, sandbox::LabSettings lab_settings,
                      const ClusterRole& role, const std::function<void(Server&)>& ready) {
  const size_t slots = TRY(JobSlots());
  const Retention::Limits keep = TRY(RetentionLimits());
  const Path home = settings.home = lab_settings.home;
  lab_settings.home = cluster::MemberHome(home);
  PrepareProcess();
  TRY(TakeServerLock(home));

  const auto fleet = TRY(cluster::Fleet::Join(role.settings, lab_settings.home));
  SetSteadyMillis(TRY(fleet->records.ServerTime()));  // So that all hosts agree on lifetimes.
  Server server(std::move(settings), fleet->store);
  const sandbox::Membership bystander{"", fleet->store, fleet->depot};
  lab_settings.membership = &bystander;
  std::unique_ptr<cluster::Worker> worker;
  if (role.is_worker) {
    cluster::Worker::Options options{role.name, slots, role.drain_time, client::SocketPath(home),
                                     [&server] { server.RequestStop(); }};
    worker = TRY(cluster::Worker::Enlist(*fleet, std::move(options), lab_settings));
  }
  const auto lab = TRY(sandbox::Lab::Open(lab_settings));
  const auto catalog = TRY(templates::Catalog::Open(*lab));
  const auto uploads =
      cluster::SharedUploads(*fleet, lab->scratch(), lab_settings.spare_disk_bytes);
  const auto runner = cluster::SharedRunner(*fleet, AllKinds(), lab->scratch());
  Services services{*lab,     lab->settings(), lab->store(), lab->snapshots(), lab->scratch(),
                    *catalog, *runner,         *uploads,     server,           fleet.get()};
  AddRoutes(services);
  TRY(server.Listen());
  if (worker) {
    TRY(worker->Start(*lab, *catalog, AllKinds()));
    signals_to_absorb = 1;
  } else {
    RelayToWorkers(server.router(), services);
    cluster::StartHousekeeping(*fleet);
  }
  StopOnSignals(server);
  const Retention retention(services, worker ? Retention::Limits() : keep);
  ready(server);
  server.Run([&] {
    if (worker && signals_to_absorb <= 0) worker->Drain();
    if (!Exists(client::SocketPath(home))) server.RequestStop();
  });
  for (const Deadline soon = After(1s); server.active_calls() > 0 && Now() < soon;) {
    std::this_thread::sleep_for(2ms);
  }
  server.HangUp();
  if (worker) worker->Leave();
  _exit(0);  // The cluster's threads never end, and all that matters is stored.
}

}  // namespace blastcell::api
