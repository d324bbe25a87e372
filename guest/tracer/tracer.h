#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/expected.h"

namespace blastcell::guest {

// The eBPF programs and their event buffer. It lives in the agent, which has one
// thread, so no call may block. Loaded at boot, and silent until Start.
class Tracer {
 public:
  // Fails on a kernel that cannot run the programs. The guest then works, but cannot be traced.
  static Expected<std::unique_ptr<Tracer>> Load();
  virtual ~Tracer() = default;

  virtual Status Start(std::string_view options) = 0;
  [[nodiscard]] virtual int fd() const = 0;  // Readable when Drain has something to give.
  // Appends about `room` bytes at most. Not called while the host is behind.
  virtual void Drain(std::string& out, size_t room) = 0;
  // Stops recording, and appends all that is left.
  virtual void Stop(std::string& out) = 0;

  // For the option "stop": stop no further process, and let those go on that were stopped.
  virtual void Disarm() = 0;
  virtual void Release() = 0;

  // For the option "hold": whether only our use of the processor keeps a process from ending.
  [[nodiscard]] virtual bool holding() const = 0;
  virtual void EndHold() = 0;  // Lets it end, now or whenever it comes to that.

  [[nodiscard]] virtual Millis skipped() const = 0;  // In the trace that is under way.
  virtual Status Age(Millis uptime) = 0;             // Moves every clock on, but the wall clock.
};

}  // namespace blastcell::guest
