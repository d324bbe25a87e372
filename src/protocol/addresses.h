#pragma once

namespace blastcell::network {

// Every guest has the same addresses, since each is alone on its wire. The agent sets them at
// boot, with the gateway as default route and resolver.
inline constexpr char kGuestMac[] = "52:54:00:3a:91:c4";
inline constexpr char kGatewayMac[] = "52:54:00:12:35:02";
inline constexpr char kGuestAddress[] = "10.0.2.15";  // In a /24.
inline constexpr char kGatewayAddress[] = "10.0.2.1";
inline constexpr char kGuestAddress6[] = "fd00:2::15";  // In a /64.
inline constexpr char kGatewayAddress6[] = "fd00:2::1";

}  // namespace blastcell::network
