id: reverse-shell
title: Connects a shell to the network
description: A shell takes its commands from a socket.
level: high
tags: [attack.execution, attack.t1059.004]
logsource: {category: process_creation}
detection:
  shell:
    Exe|endswith: ['/bash', '/dash', '/busybox']
    Script: '-'
  socket:
    NetworkInput: true
  piped:
    NeighbourImage|endswith: ['/nc', '/ncat', '/netcat', '/telnet']
    CommandLine|contains: ' -i'
  served:
    ParentImage|endswith: '/socat'
  condition: shell and (socket or piped or served)
---
id: reverse-shell
logsource: {category: process_creation}
detection:
  selection:
    CommandLine|re: '\b(nc|ncat|netcat) (.* )?-[ec] +\S*sh\b'
  condition: selection
