#include "server/cluster/helpers.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/hash.h"
#include "base/wire.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

constexpr uint64_t kMaxMessageBytes = 256 << 20;
constexpr size_t kTasksWorthAHelper = 4;

struct Result {
  std::string error;
  std::string bytes;
  uint64_t files_size = 0;
  std::string files_hash;
  void Fields(auto& field) { field(error, bytes, files_size, files_hash); }
};

Status Send(int socket, std::string_view bytes) {
  return WriteAll(socket, Cat(BytesOf(uint64_t{bytes.size()}), bytes));
}

Expected<std::string> Receive(int socket) {
  uint64_t size = 0;
  TRY(ReadExactly(socket, WritableBytes(size)));
  if (size > kMaxMessageBytes) return Fail(Fault::kLab, "a task or its result is too large");
  std::string bytes(size, '\0');
  TRY(ReadExactly(socket, bytes));
  return bytes;
}

// The files need no place at the write gate: if they are collected, the task is done again.
Expected<Result> Perform(Fleet& fleet, const jobs::Performer& perform, const std::string& task,
                         const Path& scratch) try {
  const TempFolder folder = TRY(TempFolder::Create(scratch));
  std::string bytes = TRY(perform(task, folder.path()));
  const Blob files = TRY(PutTree(fleet.chunks, folder.path()));
  return Result{"", std::move(bytes), files.size, files.hash};
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

}  // namespace

struct Offers::Open {
  JobWorkerPool& workers;
  jobs::WorkerPool::Offer offer;
  std::mutex mutex;
  bool closed = false;
  std::optional<Expected<std::string>> brief;
  std::vector<std::jthread> lanes;
};

Offers::Offers(Fleet& fleet) : fleet_(fleet) {
  fleet.switchboard.OnCall("offer", [this](const Json& request) {
    return Find(request).map([](const auto&) { return Json(); });
  });
  fleet.switchboard.OnCall("brief", std::bind_front(&Offers::Brief, this));
  fleet.switchboard.OnDial("tasks", std::bind_front(&Offers::Admit, this));
}

Expected<std::shared_ptr<Offers::Open>> Offers::Find(const Json& request) {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find(Text(request, "offer"));
  if (found == open_.end()) return Fail(Fault::kNotFound, "the offer has ended");
  return found->second;
}

Expected<Json> Offers::Brief(const Json& request) {
  const auto open = TRY(Find(request));
  const std::lock_guard lock(open->mutex);
  if (open->closed) return Fail(Fault::kNotFound, "the offer has ended");
  if (!open->brief) open->brief = open->offer.brief();
  return open->brief->map([](const std::string& bytes) { return Json{{"brief", Base64(bytes)}}; });
}

Expected<Fd> Offers::Admit(const Json& request) {
  const auto open = TRY(Find(request));
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  const std::lock_guard lock(open->mutex);
  if (open->closed) return Fail(Fault::kNotFound, "the offer has ended");
  open->lanes.emplace_back([&call = *open, socket = std::move(ours),
                            helper = Text(request, "worker")] {
    call.offer.work(std::bind_front(&JobWorkerPool::Delegate, &call.workers, socket.get(), helper));
  });
  return std::move(theirs);
}

Expected<std::string> Offers::JobWorkerPool::Delegate(int socket, const std::string& helper,
                                                      const std::string& task, const Path& folder) {
  TRY(Send(socket, task));
  while (!Await(socket, POLLIN, After(200ms))) {
    if (cancelled_()) return Fail(Fault::kConflict, "cancelled");
  }
  Result result = TRY(Receive(socket).and_then(wire::Decode<Result>));
  if (!result.error.empty()) return Fail(Fault::kLab, helper, ": ", result.error);
  TRY(GetTree(offers_.fleet_.chunks, {result.files_size, result.files_hash}, folder));
  const std::lock_guard lock(mutex_);
  ++tally_[helper];
  return std::move(result.bytes);
}

std::shared_ptr<void> Offers::JobWorkerPool::Distribute(Offer offer) {
  Fleet& fleet = offers_.fleet_;
  const size_t wanted = offer.tasks / kTasksWorthAHelper;
  if (wanted == 0) return nullptr;
  const std::string id = NewId("offer");
  const std::shared_ptr<Open> open(new Open{*this, std::move(offer)});
  {
    const std::lock_guard lock(offers_.mutex_);
    offers_.open_[id] = open;
  }
  const size_t ready = fleet.Candidates({}).value_or(std::vector<Json>()).size();
  for (size_t n = 1; n < ready && n <= wanted; ++n) {
    (void)fleet.tickets.Post(Tickets::kHelpLane, id,
                             {{"job", job_}, {"offer", id}, {"run", fleet.switchboard.run()}});
  }
  return {open.get(), [this, id, open](void*) {
            std::unique_lock finding(offers_.mutex_);
            offers_.open_.erase(id);
            finding.unlock();
            const std::lock_guard lock(open->mutex);
            open->closed = true;
            open->lanes.clear();
          }};
}

Json Offers::JobWorkerPool::Tally() {
  const std::lock_guard lock(mutex_);
  return tally_;
}

Status Assist(Fleet& fleet, const std::string& worker, const Json& ticket, const jobs::Kind& kind,
              jobs::Context& context) {
  if (!kind.assist) return Fail(Fault::kLab, "this release cannot help with a ", kind.name);
  const std::string run = Text(ticket, "run");
  const Json request{{"offer", Text(ticket, "offer")}, {"worker", worker}};
  const Json reply = TRY(fleet.switchboard.Call(run, "brief", request, 5min));
  const std::string brief = TRY(FromBase64(Text(reply, "brief")));
  const uint64_t losses_before = fleet.depot.losses().count;
  const auto lane = [&](const jobs::Performer& perform) -> Status {
    const Fd socket = TRY(fleet.switchboard.Dial(run, "tasks", request));
    for (;;) {
      const std::string task = TRY(Receive(socket.get()));
      auto result = Perform(fleet, perform, task, context.lab.scratch());
      // What a guest did while it was being stopped is no result.
      if (const auto lost = fleet.depot.losses(); lost.count > losses_before) {
        result = Fail(Fault::kLab, lost.last);
      }
      if (context.request() == model::Request::kCancel)
        result = Fail(Fault::kLab, "it has to stop");
      TRY(Send(socket.get(), wire::Encode(result ? *result : Result{result.error().message})));
    }
  };
  return kind.assist(context, brief, [&](size_t at_once, const jobs::Performer& perform) {
    std::vector<std::jthread> lanes(at_once);
    for (std::jthread& thread : lanes) thread = std::jthread([&] { (void)lane(perform); });
  });
}

}  // namespace blastcell::cluster
