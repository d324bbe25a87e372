#pragma once
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace blastcell {

using namespace std::chrono_literals;
using Millis = std::chrono::milliseconds;
using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNever = Deadline::max();

inline Deadline Now() { return std::chrono::steady_clock::now(); }
inline Deadline After(std::chrono::nanoseconds wait) { return Now() + wait; }
inline double MillisSince(Deadline start) {
  return std::chrono::duration<double, std::milli>(Now() - start).count();
}

// Wall-clock times are milliseconds since 1970 in UTC.
int64_t WallMillis();
// "2031-04-05T06:07:08.009Z".
std::string FormatTime(int64_t wall_millis);
// Reads "2031-04-05" or "2031-04-05T06:07[:08[.009]][Z|+02:00]"; no zone means UTC.
std::optional<int64_t> ParseTime(std::string_view text);

}  // namespace blastcell
