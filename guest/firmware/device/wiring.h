#pragma once
#include "guest/firmware/device/inside.h"
#include "protocol/device.h"

// The device gets eth0 to eth3, whose cables end at us. Its WAN side is bridged to the sandbox's
// wire, where we are its neighbour; on its LAN side we are a client.
namespace blastcell::device {

// Until the device asks for a DHCP lease, its WAN side is an uplink that we have configured.
Status Wire(const std::vector<std::string>& more_interfaces);
// Watches for that request and gives the device a resolver meanwhile. Returns when either the
// device's own WAN interface is plugged in, or the device has died.
Status TendWan(const Notes& notes);
// Sets up the device's loopback, and gives one of its interfaces an address.
Status Configure(const Interface& lan);
// Joins the network of one of the device's interfaces, be it plain, a VLAN or a bridge.
Status Attach(const Interface& lan);

}  // namespace blastcell::device
