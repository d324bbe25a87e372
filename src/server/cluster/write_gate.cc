#include "server/cluster/write_gate.h"

#include "base/hash.h"

namespace blastcell::cluster {
namespace {

constexpr char kDeletingLock[] = "deleting";

}  // namespace

WriteGate::WriteGate(Leases& leases) : leases_(leases), id_(NewId("writer")) {}

Expected<LeasePtr> WriteGate::JoinWriters() {
  const std::lock_guard lock(mutex_);
  if (writers_ == 0) {
    lease_ = TRY(leases_.Retake(kWriterKind, id_));
  }
  ++writers_;
  return LeasePtr(lease_.get(), [this](Lease*) {
    const std::lock_guard leaving(mutex_);
    if (--writers_ == 0) lease_.reset();
  });
}

Expected<LeasePtr> WriteGate::EnterToWrite() {
  for (;;) {
    LeasePtr writing = TRY(JoinWriters());
    if (!TRY(leases_.IsHeld(kLockKind, kDeletingLock))) return writing;
    writing.reset();
    while (TRY(leases_.IsHeld(kLockKind, kDeletingLock))) std::this_thread::sleep_for(50ms);
  }
}

Expected<LeasePtr> WriteGate::EnterToDelete() {
  LeasePtr deleting = TRY(leases_.Lock(kDeletingLock, NoProgress));
  for (const Deadline limit = After(10s); !TRY(leases_.Live(kWriterKind)).empty();) {
    if (Now() > limit) return Fail(Fault::kBusy, "an upload to the bucket is under way; try later");
    std::this_thread::sleep_for(50ms);
  }
  return deleting;
}

Status WriteGate::Check(const Lease& lease) {
  if (lease.Held()) return {};
  return Fail(Fault::kTimeout, "NATS was out of reach for too long during a write to the bucket");
}

}  // namespace blastcell::cluster
