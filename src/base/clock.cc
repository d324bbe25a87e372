#include "base/clock.h"

#include <fmt/core.h>

#include <cctype>
#include <ctime>

namespace blastcell {

int64_t WallMillis() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

std::string FormatTime(int64_t wall_millis) {
  const time_t seconds = std::chrono::floor<std::chrono::seconds>(Millis(wall_millis)).count();
  tm t{};
  gmtime_r(&seconds, &t);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", t.tm_year + 1900, t.tm_mon + 1,
                     t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, wall_millis - seconds * 1000);
}

std::optional<int64_t> ParseTime(std::string_view text) {
  const std::string copy(text);
  tm t{};
  const char* at = strptime(copy.c_str(), "%Y-%m-%d", &t);
  if (at == nullptr) return std::nullopt;
  int64_t millis = 0;
  if (*at == 'T' || *at == 't' || *at == ' ') {
    at = strptime(at + 1, "%H:%M", &t);
    if (at != nullptr && *at == ':') at = strptime(at + 1, "%S", &t);
    if (at == nullptr) return std::nullopt;
    if (*at == '.') {
      for (int scale = 100; std::isdigit(static_cast<unsigned char>(*++at)) != 0; scale /= 10) {
        millis += (*at - '0') * scale;
      }
    }
    if (*at != '\0') at = *at == 'z' ? at + 1 : strptime(at, "%z", &t);
  }
  if (at == nullptr || at != copy.c_str() + copy.size()) return std::nullopt;
  const int day = t.tm_mday;
  const int64_t zone = t.tm_gmtoff;
  const int64_t seconds = timegm(&t);
  if (t.tm_mday != day) return std::nullopt;  // timegm turns 31 February into March.
  return (seconds - zone) * 1000 + millis;
}

}  // namespace blastcell
