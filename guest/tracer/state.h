#pragma once
#include <linux/types.h>

// The memory that the eBPF programs share with the agent. This header is both C and C++.

enum { BC_RING_BYTES = 4 << 20, BC_CALL_NUMBERS = 512, BC_SEEN_SLOTS = 2048 };

struct bc_watch {
  __u8 call;  // bc_call
  __u8 path;
  __u8 when;  // bc_when, or 0.
  __u8 unused;
};

// Where a process is stopped, before the step that it is about to take.
enum bc_stop { BC_STOP_NOWHERE, BC_STOP_AT_START, BC_STOP_AT_DNS, BC_STOP_AT_VM_CHECK };

struct bc_state {
  __u32 recording;
  __u32 probing;        // The agent sets it, and the hook on opening files clears it.
  __u64 agent_program;  // The address of the open file that the agent runs from.
  __u64 agent_pid;
  __u64 init_program;  // The address of the inode that process 1 last executed.
  __u64 stop_at;       // bc_stop
  __u64 lost;
  __u64 skipped_ms;  // What the clock source of clock_module.s adds.
  __u64 skipped_ms_address;
  struct bc_watch calls[2][BC_CALL_NUMBERS];  // For x86-64, then i386.
  __u64 seen[BC_SEEN_SLOTS];                  // Recent events that need no repeating.
};
