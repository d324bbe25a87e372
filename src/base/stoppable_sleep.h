#pragma once
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/clock.h"

namespace blastcell {

// False, and at once, when a stop is requested.
inline bool SleepUnlessStopped(const std::stop_token& stop, Millis time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace blastcell
