#pragma once
#include <string>

#include "base/fd.h"
#include "protocol/device.h"

namespace blastcell::device {

// The interfaces of one network namespace: ours, or the device's.
class Links {
 public:
  static Expected<Links> Outside();
  static Expected<Links> Inside();

  [[nodiscard]] unsigned IndexOf(const std::string& name) const;  // 0 if there is none.
  [[nodiscard]] std::string NameOf(unsigned index) const;
  [[nodiscard]] std::string AddressOf(const std::string& name, bool mask = false) const;
  [[nodiscard]] std::vector<Interface> Configured() const;  // Up, with an address; not loopback.
  Status SetUp(const std::string& name, bool up = true) const;
  Status SetAddress(const std::string& name, const std::string& address,
                    const std::string& mask) const;  // Also sets it up.
  Status AddFallbackRoute(const std::string& gateway) const;
  Status AddBridge(const std::string& name) const;
  Status AddToBridge(const std::string& bridge, const std::string& port) const;
  // The real interface and the tag of a VLAN; an error for anything else.
  [[nodiscard]] Expected<std::pair<std::string, int>> VlanOf(const std::string& name) const;
  [[nodiscard]] std::string AddVlan(const std::string& real, int tag) const;  // Or finds it.

 private:
  explicit Links(Fd socket) : socket_(std::move(socket)) {}
  Fd socket_;
};

// A cable from our interface `ours`, which is set up, to the device's new interface `theirs`.
// Its index is chosen by the kernel if `index` is 0, and its address if `mac` is empty.
Status AddCable(const std::string& ours, const std::string& theirs, int index = 0,
                const std::string& mac = "");

}  // namespace blastcell::device
