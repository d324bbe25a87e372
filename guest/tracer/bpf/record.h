#pragma once
// Building one record and sending it to the agent.
#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "guest/tracer/bpf/kernel.h"
#include "guest/tracer/state.h"
#include "protocol/trace_events.h"

enum { TEXT_BYTES = 4096, NAME_BYTES = 256, WALK_STEPS = 128, TEXTS_MASK = 4 * TEXT_BYTES - 1 };

struct draft {
  __u32 used;  // Of `texts`.
  __u32 count;
  struct bc_event event;
  char texts[TEXTS_MASK + 1 + TEXT_BYTES];  // The slack lets the verifier see that writes fit.
};

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, BC_RING_BYTES);
} ring SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct draft);
} drafts SEC(".maps");

struct bc_state state;

static __always_inline struct task_struct* current(void) { return bpf_get_current_task_btf(); }

// Everything is recorded but the kernel's threads, the agent, and its children until they exec.
static __always_inline int watched(void) {
  if (!state.recording) return 0;
  const __u64 program = (__u64)current()->mm->exe_file;
  return program && program != state.agent_program;
}

// Whether the running program has not lately done the thing that `key` stands for.
static __always_inline int is_news(__u64 key) {
  key = (key * 0x9e3779b97f4a7c15 + current()->mm->exe_file->f_inode->i_ino) * 0x9e3779b97f4a7c15;
  __u64* slot = &state.seen[(key >> 40) % BC_SEEN_SLOTS];
  if (*slot == key) return 0;
  *slot = key;
  return 1;
}

static __always_inline int is_agent(struct task_struct* task) {
  return task->tgid == state.agent_pid;
}

static __always_inline int runs_init(void) {
  return (__u64)current()->mm->exe_file->f_inode == state.init_program;
}

static __always_inline __u32 pid_of(struct task_struct* task) {
  return is_agent(task) ? BC_AGENT : task->tgid == 1 ? BC_INIT : task->tgid;
}

static __noinline struct draft* begin(enum bc_kind kind) {
  const __u32 zero = 0;
  struct draft* draft = bpf_map_lookup_elem(&drafts, &zero);
  if (!draft) return 0;
  struct task_struct* task = current();
  __builtin_memset(draft, 0, __builtin_offsetof(struct draft, texts));
  draft->event.kind = kind;
  draft->event.pid = pid_of(task);
  draft->event.uid = task->cred->uid.val;
  draft->event.euid = task->cred->euid.val;
  draft->event.time_ns = bpf_ktime_get_ns();
  return draft;
}

static __always_inline char* tail(struct draft* draft) {
  return draft->texts + (*(volatile __u32*)&draft->used & TEXTS_MASK);
}

// Counts `size` bytes at the tail, if it is no error code, into the text that is being written.
static __always_inline void grow(struct draft* draft, long size) {
  size &= ~(size >> 63);
  draft->used += size;
  draft->event.text_size[*(volatile __u32*)&draft->count & 3] += size;
}

static __always_inline void add_text(struct draft* draft, long size) {
  grow(draft, size);
  draft->count++;
}

struct walk {
  struct draft* draft;
  struct dentry* dentry;
  struct mount* mount;
};

static long walk_step(__u32 index, struct walk* walk) {
  struct draft* draft = walk->draft;
  struct dentry* dentry = walk->dentry;
  struct mount* mount = walk->mount;
  if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
    walk->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
    walk->mount = BPF_CORE_READ(mount, mnt_parent);
    return walk->mount == mount;
  }
  if (draft->event.text_size[draft->count & 3] > TEXT_BYTES - NAME_BYTES - 1) return 1;
  const unsigned char* name = BPF_CORE_READ(dentry, d_name.name);
  grow(draft, bpf_probe_read_kernel_str(tail(draft), NAME_BYTES, name));
  walk->dentry = BPF_CORE_READ(dentry, d_parent);
  return walk->dentry == dentry;
}

// The pointers come as numbers, so that the verifier has one case to follow.
static __always_inline __u64 number(const void* pointer) {
  __u64 copy = (__u64)pointer;
  __u64 plain = 0;
  bpf_probe_read_kernel(&plain, sizeof plain, &copy);
  return plain;
}

static __noinline void add_walk(struct draft* draft, struct vfsmount* mnt, struct dentry* dentry) {
  struct walk walk = {
      draft, (struct dentry*)number(dentry),
      (struct mount*)(number(mnt) - __builtin_preserve_field_info(((struct mount*)0)->mnt,
                                                                  BPF_FIELD_BYTE_OFFSET))};
  bpf_loop(WALK_STEPS, walk_step, &walk, 0);
  draft->count++;
}

// Waking the agent costs far more than an event, so it mostly comes by on a timer. An urgent event
// is one after which the guest, or the evidence, may be gone.
static __noinline void send(struct draft* draft, int urgent) {
  if (bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) > BC_RING_BYTES / 4) urgent = 1;
  const __u64 size = sizeof draft->event + (draft->used & TEXTS_MASK);
  const __u64 flags = urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;
  if (bpf_ringbuf_output(&ring, &draft->event, size, flags)) __sync_fetch_and_add(&state.lost, 1);
}
