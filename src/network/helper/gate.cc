#include "network/helper/gate.h"

#include <linux/filter.h>
#include <netinet/tcp.h>

namespace blastcell::network::helper {
namespace {

constexpr uint32_t kKeep = 0xffffffff;

sock_filter Do(uint16_t code, uint32_t value) { return {code, 0, 0, value}; }
sock_filter UnlessEqual(uint32_t value, uint8_t skip) {
  return {BPF_JMP | BPF_JEQ | BPF_K, 0, skip, value};
}

// Assumes no IP options. With them both filters err alike, and the packet still goes to one socket.
bool Attach(int socket, const std::vector<GateRule>& rules, bool v6, bool keep_passing) {
  const auto verdict = [&](bool pass) {
    return Do(BPF_RET | BPF_K, pass == keep_passing ? kKeep : 0);
  };
  const uint32_t tcp = SKF_NET_OFF + (v6 ? 40 : 20);
  std::vector<sock_filter> code = {
      Do(BPF_LD | BPF_B | BPF_ABS, tcp + 13),
      Do(BPF_ALU | BPF_AND | BPF_K, TH_SYN | TH_ACK),
      {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, TH_SYN},
      verdict(true),
      Do(BPF_LD | BPF_H | BPF_ABS, tcp + 2),  // The port, kept in X.
      Do(BPF_MISC | BPF_TAX, 0),
      Do(BPF_LD | BPF_W | BPF_ABS, tcp - 4),  // The address's tail, kept in M[0].
      Do(BPF_ST, 0)};
  for (const GateRule& rule : rules) {
    if (rule.address) {
      code.insert(code.end(),
                  {Do(BPF_LD | BPF_MEM, 0), UnlessEqual(*rule.address, rule.port != 0 ? 3 : 1)});
    }
    if (rule.port != 0)
      code.insert(code.end(), {Do(BPF_MISC | BPF_TXA, 0), UnlessEqual(rule.port, 1)});
    code.push_back(verdict(rule.pass));
  }
  code.push_back(verdict(true));
  const sock_fprog program{static_cast<uint16_t>(code.size()), code.data()};
  return setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) == 0;
}

}  // namespace

void SetGate(const std::vector<GateRule>& rules, bool v6, int listener, int raw_tcp) {
  if (Attach(raw_tcp, rules, v6, false) && Attach(listener, rules, v6, true)) return;
  Attach(listener, {}, v6, true);
  Attach(raw_tcp, {}, v6, false);
}

}  // namespace blastcell::network::helper
