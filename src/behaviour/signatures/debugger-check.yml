id: debugger-check
title: Checks for a debugger
description: It asked to be traced, which fails under a debugger, or searched for its tracer.
level: medium
tags: [attack.stealth, attack.t1622]
logsource: {category: system_call}
detection:
  selection:
    Operation: 'ptrace'
    Argument: 0
  tracer:
    Exe: '/usr/bin/strace'
  condition: selection and not tracer
---
id: debugger-check
logsource: {category: process_creation}
detection:
  selection:
    CommandLine|re: '^\S*(grep|awk|sed) .*TracerPid'
  condition: selection
---
id: debugger-check
logsource: {category: file_access}
detection:
  selection:
    TargetFilename: '/proc/self/status'
    Silent: true
  lister:
    Exe|endswith: ['/ps', '/pgrep', '/pkill', '/pidof', '/killall']
  condition: selection and not lister
