#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "base/cat.h"

namespace blastcell {

// Tells the waiting user what a slow operation is doing, a line at a time. Never empty.
using Progress = std::function<void(std::string_view)>;
inline void NoProgress(std::string_view) {}

// Writes one timestamped, printable line to standard error, which is the server's log.
void LogLine(std::string_view line);

template <typename... Parts>
void Log(const Parts&... parts) {
  LogLine(Cat(parts...));
}

}  // namespace blastcell
