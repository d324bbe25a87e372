#include <libmnl/libmnl.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <net/if.h>

#include "engine/network/address.h"
#include "engine/network/internet.h"
#include "engine/network/setup/setup.h"

namespace blastcell::network::setup {
namespace {

// Sends rtnetlink requests, one at a time.
class Router {
 public:
  explicit Router(Fd socket) : socket_(std::move(socket)) {}

  Status BringUp(int device) {
    Begin(RTM_NEWLINK, ifinfomsg{.ifi_index = device, .ifi_flags = IFF_UP, .ifi_change = IFF_UP});
    return Commit("bring a device up");
  }

  Status MakeNoOwnAddress(int device) {
    Begin(RTM_NEWLINK, ifinfomsg{.ifi_index = device});
    nlattr* families = mnl_attr_nest_start(request_, IFLA_AF_SPEC);
    nlattr* six = mnl_attr_nest_start(request_, AF_INET6);
    mnl_attr_put_u8(request_, IFLA_INET6_ADDR_GEN_MODE, IN6_ADDR_GEN_MODE_NONE);
    mnl_attr_nest_end(request_, six);
    mnl_attr_nest_end(request_, families);
    return Commit("turn off automatic IPv6 addresses");
  }

  Status AddAddress(uint32_t device, const char* cidr) {
    const Range range = *Range::Parse(cidr);
    Begin(RTM_NEWADDR, ifaddrmsg{.ifa_family = static_cast<uint8_t>(range.base.family()),
                                 .ifa_prefixlen = static_cast<uint8_t>(range.bits),
                                 .ifa_flags = IFA_F_NODAD,
                                 .ifa_index = device});
    Put(IFA_LOCAL, range.base);
    return Commit(Cat("add the address ", cidr));
  }

  Status AddRoute(uint32_t device, uint8_t type, const char* cidr) {
    const Range range = *Range::Parse(cidr);
    const uint8_t scope = type == RTN_LOCAL ? RT_SCOPE_HOST : RT_SCOPE_LINK;
    Begin(RTM_NEWROUTE, rtmsg{.rtm_family = static_cast<uint8_t>(range.base.family()),
                              .rtm_dst_len = static_cast<uint8_t>(range.bits),
                              .rtm_table = RT_TABLE_MAIN,
                              .rtm_protocol = RTPROT_STATIC,
                              .rtm_scope = scope,
                              .rtm_type = type});
    Put(RTA_DST, range.base);
    mnl_attr_put_u32(request_, RTA_OIF, device);
    return Commit(Cat("add the route to ", cidr));
  }

 private:
  template <typename Header>
  void Begin(uint16_t type, const Header& header) {
    request_ = mnl_nlmsg_put_header(buffer_);
    request_->nlmsg_type = type;
    request_->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE;
    *static_cast<Header*>(mnl_nlmsg_put_extra_header(request_, sizeof header)) = header;
  }

  void Put(uint16_t type, const Address& address) {
    mnl_attr_put(request_, type, address.raw().size(), address.raw().data());
  }

  Status Commit(const std::string& what) {
    TRY(WriteAll(socket_.get(), {buffer_, request_->nlmsg_len}));
    const size_t size = TRY(ReadSome(socket_.get(), buffer_));
    if (mnl_cb_run(buffer_, size, 0, 0, nullptr, nullptr) < 0) return FailErrno("cannot ", what);
    return {};
  }

  Fd socket_;
  alignas(nlmsghdr) char buffer_[4096] = {};
  nlmsghdr* request_ = nullptr;
};

}  // namespace

Status ConfigureRoutes(bool with_ipv6) {
  Fd netlink(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
  if (!netlink) return FailErrno("cannot open a netlink socket");
  Router router(std::move(netlink));
  const int loopback = if_nametoindex("lo");
  const int tap = if_nametoindex(kTapName);
  if (with_ipv6) TRY(router.MakeNoOwnAddress(tap));
  TRY(router.BringUp(loopback));
  TRY(router.BringUp(tap));
  TRY(router.AddAddress(tap, kGatewayAddress));
  TRY(router.AddRoute(tap, RTN_UNICAST, kGuestAddress));
  TRY(router.AddRoute(loopback, RTN_LOCAL, "0.0.0.0/0"));
  if (!with_ipv6) return {};
  TRY(router.AddAddress(tap, "fe80::1/64"));  // Neighbour discovery needs a link-local source.
  TRY(router.AddAddress(tap, kGatewayAddress6));
  TRY(router.AddRoute(tap, RTN_UNICAST, kGuestAddress6));
  return router.AddRoute(loopback, RTN_LOCAL, "::/0");
}

}  // namespace blastcell::network::setup
