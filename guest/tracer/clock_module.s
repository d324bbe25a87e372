# SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only
# A kernel module that registers a clock source: the TSC, plus a number of milliseconds that the
# agent can raise. Every clock of the guest derives from it, so they all move together. It knows no
# structure's layout; clock_module.cc fills that in from the running kernel's BTF.

        .text
read_cycles:
        endbr64
        mov     skipped_ms(%rip), %rcx
        mov     tsc_khz(%rip), %eax
        imul    (%rcx), %rax
        mov     %rax, %rcx
        lfence
        rdtsc
        shl     $32, %rdx
        or      %rdx, %rax
        add     %rcx, %rax
        ret

        .globl  init_module
init_module:
        endbr64
        lea     source(%rip), %rdi
        mov     read_offset(%rip), %rax
        lea     read_cycles(%rip), %rcx
        mov     %rcx, (%rdi, %rax)
        mov     name_offset(%rip), %rax
        lea     name(%rip), %rcx
        mov     %rcx, (%rdi, %rax)
        mov     $1000, %esi
        mov     tsc_khz(%rip), %edx
        jmp     __clocksource_register_scale

        .globl  cleanup_module
cleanup_module:
        endbr64
        lea     source(%rip), %rdi
        jmp     clocksource_unregister

        .data
        .balign 64
skipped_ms:     .quad 0         # The counter's address.
read_offset:    .quad 0         # Of members of struct clocksource.
name_offset:    .quad 0
name:           .asciz "hpet"
        .balign 64
source:         .zero 1024

        .section .modinfo, "a"
        .asciz  "license=GPL"
        .asciz  "name=hpet_timer"
        .asciz  "retpoline=Y"

        .section .gnu.linkonce.this_module, "aw"
        .balign 64
        .quad   init_module     # Moved to the place of the member `init`.
        .quad   cleanup_module  # Moved to the place of `exit`, or left out.
        .zero   4080
