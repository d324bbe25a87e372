#pragma once
#include "engine/store/store.h"
#include "server/cluster/leases.h"

namespace blastcell::cluster {

// The lab's store, on the cluster's records.
class SharedStore final : public store::Store {
 public:
  SharedStore(Records& records, Leases& leases) : records_(records), leases_(leases) {}

  Status Commit(const std::vector<store::Change>& changes) override;
  Expected<Json> Get(std::string_view kind, std::string_view id) override;
  Expected<std::vector<Json>> List(std::string_view kind, const store::Query& query) override;
  [[nodiscard]] bool shared() const override { return true; }
  Expected<std::shared_ptr<void>> Lock(const std::string& name, const Progress& progress) override {
    return leases_.Lock(name, progress);
  }

 private:
  Records& records_;
  Leases& leases_;
};

}  // namespace blastcell::cluster
