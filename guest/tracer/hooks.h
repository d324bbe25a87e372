#pragma once
#include <memory>

#include "base/expected.h"
#include "guest/tracer/state.h"

struct bpf_object;

namespace blastcell::guest {

// The eBPF programs, in the kernel. They stay for as long as the agent lives.
class Hooks {
 public:
  // Attaches all programs but those that would slow a guest that is not being traced.
  static Expected<Hooks> Load();
  Status AttachCalls();
  Status AttachDying();
  Status AttachWalks();

  // Whether the security hooks really fire: attaching succeeds even where BPF is not an active LSM.
  [[nodiscard]] bool Probe() const;
  [[nodiscard]] volatile bc_state& state() const { return *state_; }
  [[nodiscard]] int ring() const;

 private:
  bpf_object* object_ = nullptr;
  bc_state* state_ = nullptr;
  bool calls_attached_ = false;
  bool dying_attached_ = false;
  bool walks_attached_ = false;
};

}  // namespace blastcell::guest
