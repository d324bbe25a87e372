#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

using namespace std::string_literals;
constexpr int64_t kSecondsFrom1900 = 2'208'988'800;

}  // namespace

bool LooksLikeNtp(std::string_view first) { return first.size() >= 48 && (first[0] & 7) == 3; }

Reply AnswerNtp(Exchange& exchange, std::string_view payload) {
  const uint64_t micros = exchange.world.WallMicros() + kSecondsFrom1900 * 1'000'000;
  const std::string now =
      BigEndian(micros / 1'000'000, 4) + BigEndian((micros % 1'000'000 << 32) / 1'000'000, 4);
  const char version_and_mode = static_cast<char>((payload[0] & 0x38) | 4);
  // Stratum 1, the client's polling interval, a microsecond's precision, no delay or dispersion.
  return Cat(version_and_mode, '\x01', payload[2], '\xec', BigEndian(0, 8), "GPS\0"s, now,
             payload.substr(40, 8), now, now);
}

}  // namespace blastcell::network::helper
