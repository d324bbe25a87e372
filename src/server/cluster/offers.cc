#include "server/cluster/offers.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/hash.h"
#include "base/wire.h"
#include "server/cluster/trees.h"

namespace blastcell::cluster {
namespace {

constexpr uint64_t kMaxMessageBytes = 256 << 20;
constexpr size_t kTasksPerAssistant = 4;

// Succeeds for as long as the offer stands.
struct OfferRequest {
  static constexpr char kName[] = "offer";

  std::string offer;
};
BOOST_DESCRIBE_STRUCT(OfferRequest, (), (offer))

struct BriefReply {
  std::string brief;  // In Base64.
};
BOOST_DESCRIBE_STRUCT(BriefReply, (), (brief))

struct BriefRequest {
  static constexpr char kName[] = "brief";
  using Reply = BriefReply;

  std::string offer;
};
BOOST_DESCRIBE_STRUCT(BriefRequest, (), (offer))

// Dialled. A task and its TaskResult then take turns, each after its size.
struct TasksRequest {
  static constexpr char kName[] = "tasks";

  std::string offer;
  std::string worker;
};
BOOST_DESCRIBE_STRUCT(TasksRequest, (), (offer, worker))

struct TaskResult {
  std::string error;
  std::string bytes;
  uint64_t files_size = 0;
  std::string files_hash;
  void Fields(auto& field) { field(error, bytes, files_size, files_hash); }
};

Status SendSized(int socket, std::string_view bytes) {
  return WriteAll(socket, Cat(BytesOf(uint64_t{bytes.size()}), bytes));
}

Expected<std::string> ReceiveSized(int socket) {
  uint64_t size = 0;
  TRY(ReadExactly(socket, WritableBytes(size)));
  if (size > kMaxMessageBytes) return Fail(Fault::kLab, "a task or its result is too large");
  std::string bytes(size, '\0');
  TRY(ReadExactly(socket, bytes));
  return bytes;
}

// The files need no place at the write gate: if they are collected, the task is done again.
Expected<TaskResult> Perform(Fleet& fleet, const jobs::Performer& perform, const std::string& task,
                             const Path& scratch) try {
  const TempFolder folder = TRY(TempFolder::Create(scratch));
  std::string bytes = TRY(perform(task, folder.path()));
  const Blob files = TRY(PutTree(fleet.chunks, folder.path()));
  return TaskResult{"", std::move(bytes), files.size, files.hash};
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
  fleet.rpc.OnCall<OfferRequest>([this](const OfferRequest& request) {
    return Find(request.offer).map([](const std::shared_ptr<Open>&) {});
  });
  fleet.rpc.OnCall<BriefRequest>([this](const BriefRequest& request) {
    return Brief(request.offer).map([](const std::string& bytes) {
      return BriefReply{Base64(bytes)};
    });
  });
  fleet.rpc.OnDial<TasksRequest>(
      [this](const TasksRequest& request) { return Admit(request.offer, request.worker); });
}

Expected<std::shared_ptr<Offers::Open>> Offers::Find(const std::string& offer) {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find(offer);
  if (found == open_.end()) return Fail(Fault::kNotFound, "the offer has ended");
  return found->second;
}

Expected<std::string> Offers::Brief(const std::string& offer) {
  const auto open = TRY(Find(offer));
  const std::lock_guard lock(open->mutex);
  if (open->closed) return Fail(Fault::kNotFound, "the offer has ended");
  if (!open->brief) open->brief = open->offer.brief();
  return *open->brief;
}

Expected<Fd> Offers::Admit(const std::string& offer, const std::string& assistant) {
  const auto open = TRY(Find(offer));
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  const std::lock_guard lock(open->mutex);
  if (open->closed) return Fail(Fault::kNotFound, "the offer has ended");
  open->lanes.emplace_back([&call = *open, socket = std::move(ours), assistant] {
    call.offer.work(
        std::bind_front(&JobWorkerPool::Delegate, &call.workers, socket.get(), assistant));
  });
  return std::move(theirs);
}

Expected<std::string> Offers::JobWorkerPool::Delegate(int socket, const std::string& assistant,
                                                      const std::string& task, const Path& folder) {
  TRY(SendSized(socket, task));
  while (!Await(socket, POLLIN, After(200ms))) {
    if (cancelled_()) return Fail(Fault::kCancelled, "cancelled");
  }
  TaskResult result = TRY(ReceiveSized(socket).and_then(wire::Decode<TaskResult>));
  if (!result.error.empty()) return Fail(Fault::kLab, assistant, ": ", result.error);
  TRY(GetTree(offers_.fleet_.chunks, {result.files_size, result.files_hash}, folder));
  const std::lock_guard lock(mutex_);
  ++tally_[assistant];
  return std::move(result.bytes);
}

std::shared_ptr<void> Offers::JobWorkerPool::Distribute(Offer offer) {
  Fleet& fleet = offers_.fleet_;
  const size_t wanted = offer.tasks / kTasksPerAssistant;
  if (wanted == 0) return nullptr;
  const std::string id = NewId("offer");
  const std::shared_ptr<Open> open(new Open{*this, std::move(offer)});
  {
    const std::lock_guard lock(offers_.mutex_);
    offers_.open_[id] = open;
  }
  const size_t ready = fleet.Candidates({}).value_or(std::vector<WorkerRecord>()).size();
  for (size_t n = 1; n < ready && n <= wanted; ++n) {
    (void)fleet.tickets.Post(Tickets::kHelpLane, id,
                             {.job = job_, .offer = id, .run = fleet.rpc.run()});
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

std::map<std::string, uint64_t> Offers::JobWorkerPool::Tally() {
  const std::lock_guard lock(mutex_);
  return tally_;
}

bool IsOfferOpen(Fleet& fleet, const Work& work) {
  return work.run && work.offer &&
         fleet.rpc.Call(*work.run, OfferRequest{*work.offer}, 1s).has_value();
}

Status Assist(Fleet& fleet, const Work& work, const Assistant& assistant) {
  if (!work.run || !work.offer) return Fail(Fault::kLab, "the ticket names no offer");
  const std::string& run = *work.run;
  const std::string& offer = *work.offer;
  const BriefReply reply = TRY(fleet.rpc.Call(run, BriefRequest{offer}, 5min));
  const std::string brief = TRY(FromBase64(reply.brief));
  const uint64_t losses_before = fleet.files.losses().count;
  const auto lane = [&](const jobs::Performer& perform) -> Status {
    const Fd socket = TRY(fleet.rpc.Dial(run, TasksRequest{offer, assistant.worker}));
    for (;;) {
      const std::string task = TRY(ReceiveSized(socket.get()));
      auto result = Perform(fleet, perform, task, assistant.scratch);
      // What a guest did while it was being stopped is no result.
      if (const auto lost = fleet.files.losses(); lost.count > losses_before) {
        result = Fail(Fault::kLab, lost.last);
      }
      if (assistant.cancelled()) result = Fail(Fault::kCancelled, "it has to stop");
      TRY(SendSized(socket.get(),
                    wire::Encode(result ? *result : TaskResult{result.error().message})));
    }
  };
  return assistant.assist(brief, [&](size_t at_once, const jobs::Performer& perform) {
    std::vector<std::jthread> lanes(at_once);
    for (std::jthread& thread : lanes) thread = std::jthread([&] { (void)lane(perform); });
  });
}

}  // namespace blastcell::cluster
