id: process-injection
title: Writes into another process
description: It used ptrace, process_vm_writev or /proc to change a process's memory.
level: medium
telltale: true
tags: [attack.stealth, attack.t1055.008, attack.t1055.009]
logsource: {category: system_call}
detection:
  by_ptrace:
    Operation: 'ptrace'
    Argument: [4, 5]
  by_call:
    Operation: 'process_vm_writev'
  condition: 1 of by_*
---
id: process-injection
logsource: {category: file_write}
detection:
  selection:
    TargetFilename: '/proc/*/mem'
  condition: selection
