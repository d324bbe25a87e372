#include "behaviour/trace_reader.h"

#include <arpa/inet.h>

#include <cstring>

#include "base/cat.h"

namespace blastcell::behaviour {
namespace {

std::string_view UntilZero(std::string_view text) { return text.substr(0, text.find('\0')); }

std::string AddressText(int family, std::string_view socket_address) {
  std::array<char, sizeof(sockaddr_in6)> padded{};
  socket_address.copy(padded.data(), padded.size());
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(family, &padded[family == AF_INET ? 4 : 8], text.data(), text.size());
  const std::string_view address = text.data();
  return std::string(address.starts_with("::ffff:") ? address.substr(7) : address);
}

}  // namespace

std::string Record::Walk(size_t index) const {
  std::string path;
  for (std::string_view rest = texts.at(index); !rest.empty();) {
    const std::string_view name = UntilZero(rest);
    if (name != "/") path.insert(0, Cat('/', name));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
  return path.empty() ? "/" : path;
}

std::string Record::String(size_t index) const { return std::string(UntilZero(texts.at(index))); }

std::string_view Record::CallName() const {
#define NAME(name, number64, number32, path, when) #name,
  constexpr std::array kNames = {BC_CALLS(NAME)};
#undef NAME
  return static_cast<uint64_t>(a) < kNames.size() ? kNames.at(a) : "unknown";
}

std::optional<SocketEvent> Record::Socket() const {
  using Action = model::SocketAction;
  using Protocol = model::SocketProtocol;
  SocketEvent event;
  event.action = kind == BC_CONNECT ? Action::kConnect
                 : kind == BC_SEND  ? Action::kSend
                 : kind == BC_BIND  ? Action::kBind
                                    : Action::kListen;
  const std::string_view address = texts[0];
  if (a == AF_UNIX) {
    if (address.size() < 4) return std::nullopt;
    event.protocol = Protocol::kUnix;
    event.address = address[2] == '\0' ? Cat('@', UntilZero(address.substr(3)))
                                       : Cat(UntilZero(address.substr(2)));
    // The C library tries this one for every look-up of a name or a user.
    return event.address.ends_with("/nscd/socket") ? std::nullopt : std::optional(event);
  }
  if (a != AF_INET && a != AF_INET6) return std::nullopt;
  event.protocol = c == IPPROTO_ICMP || c == IPPROTO_ICMPV6 ? Protocol::kIcmp
                   : b == SOCK_STREAM                       ? Protocol::kTcp
                   : b == SOCK_DGRAM                        ? Protocol::kUdp
                                                            : Protocol::kRaw;
  if (kind == BC_LISTEN) {
    event.port = static_cast<uint16_t>(d);
    return event;
  }
  if (address.size() < 8 || (kind == BC_CONNECT && address[0] == AF_UNSPEC)) return std::nullopt;
  event.address = AddressText(address[0] == AF_INET6 ? AF_INET6 : AF_INET, address);
  event.port = static_cast<uint8_t>(address[2]) << 8 | static_cast<uint8_t>(address[3]);
  // Connecting a datagram socket sends nothing; the resolver does so to sort its answers.
  if (event.protocol == Protocol::kUdp && event.port == 0) return std::nullopt;
  return event;
}

bool TraceReader::Feed(std::string_view bytes, const std::function<void(const Record&)>& handle) {
  if (broken_) return false;
  partial_ += bytes;
  std::string_view rest = partial_;
  while (rest.size() >= sizeof(bc_event)) {
    bc_event event{};
    std::memcpy(&event, rest.data(), sizeof event);
    broken_ = event.kind < BC_FORK || event.kind >= BC_KIND_END || event.reserved != 0;
    if (broken_) return false;
    size_t size = sizeof event;
    for (const size_t text_size : event.text_size) size += text_size;
    if (rest.size() < size) break;
    Record record{event};
    for (size_t i = 0, at = sizeof event; i < record.texts.size(); at += event.text_size[i++]) {
      record.texts.at(i) = rest.substr(at, event.text_size[i]);
    }
    handle(record);
    rest.remove_prefix(size);
  }
  partial_.erase(0, partial_.size() - rest.size());
  return true;
}

}  // namespace blastcell::behaviour
