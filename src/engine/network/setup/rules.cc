#include <nftables/libnftables.h>

#include "base/text.h"
#include "engine/network/internet.h"
#include "engine/network/setup/setup.h"

namespace blastcell::network::setup {

Status LoadRules() {
  // A tproxy rule whose listener is gone does not match.
  // clang-format off
  const std::string rules = Cat(
      "table inet lab {\n"
      "  chain arriving {\n"
      "    type filter hook prerouting priority -150\n"
      "    iifname ", kTapName, " tcp flags & (syn | ack) == syn tproxy to :", kGatePort, " accept\n"
      "    meta l4proto tcp tproxy to :", kListenerPort, " accept\n"
      "    icmpv6 type nd-router-advert drop\n"
      "  }\n"
      "  chain leaving {\n"
      "    type filter hook output priority 0; policy drop\n"
      "    meta l4proto tcp accept\n"
      "    meta mark ", kHelperMark, " accept\n"
      "    icmpv6 type nd-neighbor-solicit accept\n"
      "    icmpv6 type nd-neighbor-advert accept\n"
      "  }\n"
      "}\n");
  // clang-format on
  // Kept until the program ends: closing its socket waits for the kernel's next grace period.
  static nft_ctx* const context = nft_ctx_new(NFT_CTX_DEFAULT);
  nft_ctx_buffer_error(context);
  if (nft_run_cmd_from_buffer(context, rules.c_str()) == 0) return {};
  return Fail(Fault::kLab, "cannot load the nftables rules (try `modprobe nft_tproxy` as root): ",
              Trim(nft_ctx_get_error_buffer(context)));
}

}  // namespace blastcell::network::setup
