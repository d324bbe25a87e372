#pragma once
#include <memory>
#include <string>
#include <vector>

#include "engine/sandbox/job_guests.h"
#include "engine/sandbox/sandbox.h"
#include "engine/sandbox/snapshots.h"

namespace blastcell::sandbox {

struct Membership;

struct LabSettings {
  Path home;
  std::string accel = "auto";  // "auto", "kvm" or "tcg".
  std::string firecracker;     // The path of its binary, if there is one.
  bool require_kvm = false;    // Refuse to run without hardware isolation.
  Millis probe_silence = 10s;  // Of a boot probe's kernel, which has six times that in all.
  network::Policy egress;
  uint32_t slots = 2;  // Empty VMMs kept ready, for each of the last two kinds of machine in use.
  bool rewind = true;  // Whether an emulator may be rewound, for warm slots too.
  uint32_t max_sandboxes = 1000;
  // Admission leaves this much to the host.
  uint64_t spare_memory_bytes = 512 << 20;
  uint64_t spare_disk_bytes = 512 << 20;
  const Membership* membership = nullptr;  // In a cluster: engine/sandbox/membership.h.
};

// Reads BLASTCELL_HOME, BLASTCELL_ACCEL and the other variables of docs/configuration.md.
Expected<LabSettings> LabSettingsFromEnvironment();

// The back end in use, and why.
struct Platform {
  std::string backend;  // As in SnapshotInfo.
  std::string version;
  bool hardware_isolation = false;
  std::string isolation;             // One sentence on what stands between guest and host.
  std::vector<std::string> reasons;  // Why each better back end was passed over.
};

// Owns every sandbox of one host. It holds the state folder's lock, so a second Lab on the same
// folder gives kConflict. Destruction deletes every sandbox that is not hibernated. Thread-safe.
class Lab {
 public:
  virtual ~Lab() = default;

  // Restores a snapshot. The guest's clock and random state are right when this returns.
  virtual Expected<SandboxPtr> Create(const SnapshotPtr& from, Options options) = 0;
  // Boots from cold. The lineage's initrd must start blastcell-agent as /init, which loads the
  // modules in the initrd's /modules in order of name, and mounts the ext4 disk as the root.
  virtual Expected<SandboxPtr> Boot(const Lineage& lineage, const image::Image& disk,
                                    Options options) = 0;
  // Copies a live sandbox, which runs on. All `count` children are made, or none. Their metadata
  // is the parent's with `options.metadata` on top, and they inherit its network settings.
  virtual Expected<std::vector<SandboxPtr>> Fork(Sandbox& parent, int count, Options options) = 0;

  virtual Expected<SandboxPtr> Find(const std::string& id) = 0;
  virtual std::vector<SandboxPtr> List() = 0;  // Oldest first.
  // The guest has stopped when this returns. Its host resources are freed in the background.
  virtual Status Delete(const std::string& id) = 0;
  // Lets one guest reach another under a host name, also after either has hibernated.
  virtual Status Connect(Sandbox& from, const std::string& name, const std::string& to) = 0;
  virtual Status SetOwner(const std::string& id, const std::string& owner) = 0;

  // While the result is held, a sandbox that is made with no owner and with this id as its metadata
  // `job` is that job's.
  virtual std::shared_ptr<JobGuests> BeginJob(const std::string& job, const std::string& owner) = 0;
  virtual std::shared_ptr<JobGuests> GuestsOf(const std::string& job) = 0;  // Null once it is over.

  // Snapshots::Collect, once every deleted sandbox has been freed.
  virtual Expected<Freed> Collect() = 0;
  virtual bool Idle() = 0;  // Whether there is no sandbox whose TTL needs watching.

  // In a cluster. A hibernated sandbox moves by being let go on one host and taken up on another.
  virtual Status LetGo(const std::string& id) = 0;
  // With `must_fit`, kConflict if only a fresh boot could wake it here.
  virtual Status TakeUp(const std::string& id, bool must_fit) = 0;
  // Fails every sandbox that needs a layer whose pages cannot be had.
  virtual void LoseLayer(const std::string& layer, const std::string& reason) = 0;

  // The first call chooses the back end. `kernel` is an ELF kernel for the boot probe, which is
  // needed only once on a host with /dev/kvm: without it and without a cached probe, kConflict.
  virtual Expected<Platform> ChoosePlatform(const Path& kernel) = 0;
  // Succeeds if a snapshot is whole and can run on this host's back end, and otherwise explains.
  virtual Status Fits(const Snapshot& snapshot) = 0;
  // As Fits, for a template. After a restart of the host, an update of the VMM or a failed restore,
  // it also tries a restore. If that fails, the template no longer fits.
  virtual Status Probe(const Snapshot& snapshot) = 0;
};

// An open state folder: its lab, and what the lab is built on. Whoever opens it hands each part to
// those who need that part. The references last as long as `lab`.
struct Host {
  std::unique_ptr<Lab> lab;
  const LabSettings& settings;
  store::Store& store;
  Snapshots& snapshots;
  std::string certificate;  // Of the fake internet's authority, in PEM.
  // For unnamed files and TempFolders, on the state folder's filesystem. The next start deletes
  // those that are left.
  Path scratch;
};

Expected<Host> OpenHost(LabSettings settings);

// Deletes a sandbox when it goes out of scope: how a job holds one.
class ScopedSandbox {
 public:
  ScopedSandbox(Lab& lab, SandboxPtr sandbox) : lab_(&lab), sandbox_(std::move(sandbox)) {}
  ScopedSandbox(ScopedSandbox&&) noexcept = default;
  ~ScopedSandbox() {
    if (sandbox_) (void)lab_->Delete(sandbox_->id());
  }
  Sandbox& operator*() const { return *sandbox_; }
  Sandbox* operator->() const { return sandbox_.get(); }
  SandboxPtr Release() { return std::move(sandbox_); }  // It then lives until its TTL.

 private:
  Lab* lab_;
  SandboxPtr sandbox_;
};

}  // namespace blastcell::sandbox
