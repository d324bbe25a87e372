#include "guest/tracer/hooks.h"

#include <bpf/libbpf.h>
#include <fcntl.h>
#include <unistd.h>

#include <sys/mman.h>

#include "base/fd.h"
#include "protocol/trace_events.h"

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "kBpfObject: .incbin \"" BPF_OBJECT
    "\"\n"
    "kBpfObjectEnd:\n"
    ".popsection");
extern "C" const char kBpfObject[], kBpfObjectEnd[];

namespace blastcell::guest {
namespace {

constexpr std::string_view kCalls = "on_call";
constexpr std::string_view kDying = "on_dying";
constexpr std::string_view kWalks = "on_walk";

Status Attach(const bpf_program* program) {
  if (bpf_program__attach(program) != nullptr) return {};
  return FailErrno("cannot attach the eBPF program ", bpf_program__name(program));
}

Status AttachOnce(bpf_object* object, std::string_view name, bool& attached) {
  if (!attached) TRY(Attach(bpf_object__find_program_by_name(object, std::string(name).c_str())));
  attached = true;
  return {};
}

void ListCalls(bc_state& state) {
#define WATCH(name, number64, number32, path, when) \
  state.calls[0][number64] = state.calls[1][number32] = {BC_CALL_##name, path, when, 0};
  BC_CALLS(WATCH)
#undef WATCH
  state.calls[0][BC_CALL_NUMBERS - 1] = {};
}

}  // namespace

Expected<Hooks> Hooks::Load() {
  Hooks hooks;
  bpf_object_open_opts options{};
  options.sz = sizeof options;
  options.object_name = "audit";
  hooks.object_ = bpf_object__open_mem(kBpfObject, kBpfObjectEnd - +kBpfObject, &options);
  if (hooks.object_ == nullptr) return FailErrno("cannot read the eBPF programs");
  bpf_program__set_autoload(bpf_object__find_program_by_name(hooks.object_, "on_ftruncate"),
                            libbpf_find_vmlinux_btf_id("file_truncate", BPF_LSM_MAC) > 0);
  if (bpf_object__load(hooks.object_) != 0) {
    Failure failure = FailErrno("the kernel refuses the eBPF programs");
    bpf_object__close(hooks.object_);
    return failure;
  }
  void* state = mmap(nullptr, sizeof(bc_state), PROT_READ | PROT_WRITE, MAP_SHARED,
                     bpf_object__find_map_fd_by_name(hooks.object_, ".bss"), 0);
  if (state == MAP_FAILED) return FailErrno("cannot map the tracer's state");
  hooks.state_ = static_cast<bc_state*>(state);
  ListCalls(*hooks.state_);

  bpf_program* program = nullptr;
  bpf_object__for_each_program(program, hooks.object_) {
    const std::string_view name = bpf_program__name(program);
    const bool on_demand = name == kCalls || name == kDying || name == kWalks;
    if (!on_demand && bpf_program__autoload(program)) TRY(Attach(program));
  }

  if (!hooks.Probe()) return Fail(Fault::kLab, "bpf is not among the kernel's active LSMs");
  return hooks;
}

Status Hooks::AttachCalls() { return AttachOnce(object_, kCalls, calls_attached_); }
Status Hooks::AttachDying() { return AttachOnce(object_, kDying, dying_attached_); }
Status Hooks::AttachWalks() { return AttachOnce(object_, kWalks, walks_attached_); }

bool Hooks::Probe() const {
  state().agent_pid = getpid();
  state().probing = 1;
  const Fd root(open("/", O_RDONLY | O_CLOEXEC));
  return state().probing == 0;
}

int Hooks::ring() const { return bpf_object__find_map_fd_by_name(object_, "ring"); }

}  // namespace blastcell::guest
