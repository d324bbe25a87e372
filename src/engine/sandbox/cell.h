#pragma once
#include <deque>
#include <mutex>

#include "engine/sandbox/hibernation.h"
#include "engine/sandbox/launcher.h"

namespace blastcell::sandbox {

// The Sandbox that Lab hands out: one machine's state, through pause, hibernation and death.
class Cell final : public Sandbox {
 public:
  struct Services {
    Launcher& launcher;
    Snapshots& snapshots;
    store::Store& store;
    std::string worker;
    Path home;
    std::function<std::shared_ptr<network::Link>(const std::string& sandbox)> link_of;
  };

  // `options` are the ones that it was launched with. `origin` is null after a cold boot.
  Cell(Services services, Info info, const Options& options, SnapshotPtr origin, Launched launched);
  // The hibernated sandboxes that an earlier server left.
  static Expected<std::vector<std::shared_ptr<Cell>>> LoadHibernated(const Services& services);
  // One that another host left, as for Lab::TakeUp.
  static Expected<std::shared_ptr<Cell>> LoadHibernated(const Services& services,
                                                        const std::string& id, bool must_fit);

  [[nodiscard]] const std::string& id() const override { return id_; }
  [[nodiscard]] Info Describe() const override;
  [[nodiscard]] model::Environment Environment() const override;
  [[nodiscard]] std::vector<LifecycleEvent> History() const override;
  [[nodiscard]] std::string Console(uint64_t& from) const override;
  Expected<Stream> Open(uint8_t request, std::string_view message) override;
  Status Pause() override;
  Status Resume() override;
  Status Hibernate() override;
  Status Wake() override;
  Status SetLifetime(std::optional<Millis> ttl, std::optional<Millis> idle_ttl) override;
  Expected<std::shared_ptr<Snapshot>> Capture() override;
  Expected<image::Image> FreezeDisk() override;
  Status LimitDiskWrites(uint64_t bytes) override;
  Status DumpMemory(int file) override;
  Expected<std::string> Coverage() override;
  [[nodiscard]] std::shared_ptr<network::Link> Network() const override;

  [[nodiscard]] network::Settings network_settings() const { return network_; }
  void Record(LifecycleChange type, const std::string& detail = "") const;
  [[nodiscard]] std::string WhyOverdue() const;  // Empty while it may live.
  void Stop(const std::string& reason) const;    // Kills the guest, and keeps the evidence.
  Status Delete(const std::string& reason);
  Status AddPeer(const std::string& name, const std::string& sandbox);
  Status SetOwner(const std::string& owner);
  Status Leave();  // Of a hibernated one: ends this object's life, and keeps what is stored.
  [[nodiscard]] InstancePtr instance() const;  // Null while no VMM runs it.

 private:
  enum class Purpose { kPause, kSave };
  // What a paused guest needs in order to be saved: an agent that went quiet.
  struct Halt {
    Status saveable;
  };

  static Expected<std::shared_ptr<Cell>> FromRecord(const Services& services,
                                                    const Hibernation& record);
  void NoticeDeath() const;
  void Enter(State state, LifecycleChange change, const std::string& detail = "");
  void Touch();

  // These need `lifecycle_`.
  Expected<InstancePtr> LiveInstance();  // Running or paused; wakes a hibernated sandbox.
  Status WakeUp();
  bool PassOn(const Instance& instance);  // Whether its VMM has gone to the pool.
  void NoteRoutes(network::Link& link);
  Status RestoreRoutes(network::Link& link) const;
  Status HaltGuest(Instance& instance, Purpose purpose);
  Status ReleaseGuest(Instance& instance);
  Expected<std::shared_ptr<Snapshot>> Save(Instance& instance);
  // Runs `work` on the halted guest, and leaves it as it was: running or paused.
  Status WhileHalted(Purpose purpose, const std::function<Status(Instance&)>& work);
  [[nodiscard]] store::Change HibernationRecord(const std::string& snapshot) const;

  const Services services_;
  const std::string id_;
  const network::Settings network_;
  const std::weak_ptr<VmmPool> vmms_;

  std::mutex lifecycle_;  // Held through each change of state. Taken before `mutex_`.
  SnapshotPtr origin_;
  std::optional<Halt> halt_;
  // For the link that follows a hibernation.
  std::vector<network::Callback> callbacks_;
  std::map<std::string, std::string> peers_;  // Sandboxes, by host name.

  mutable std::mutex mutex_;
  mutable Info info_;  // Looking at a sandbox is how its death is noticed.
  mutable std::deque<LifecycleEvent> history_;
  InstancePtr instance_;
  Admission::Ticket ticket_;
  std::string hibernated_as_;  // A snapshot's id.
  vmm::Identity backend_;
  std::string limited_by_;
};

Status CheckLifetime(Millis ttl, Millis idle_ttl);

}  // namespace blastcell::sandbox
