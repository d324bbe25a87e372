id: fileless-execution
title: Runs a program from memory
description: The program never was a file on a disk.
level: medium
telltale: true
tags: [attack.stealth, attack.t1620]
logsource: {category: process_creation}
detection:
  selection:
    Exe: '/memfd:*'
  condition: selection
