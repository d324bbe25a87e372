id: reverse-shell
title: Connects a shell to the network
description: A shell takes its commands, or its input, from a socket.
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
    NeighbourImage|endswith: ['/nc', '/ncat', '/netcat', '/telnet', '/openssl', '/socat']
    CommandLine|contains: ' -i'
  served:
    ParentImage|endswith: '/socat'
  started:
    Exe|endswith: ['/bash', '/dash', '/busybox']
    CommandLine|re: '^\S+ -[ic]\b'
    Origin: 'sample'
  condition: (shell and (socket or piped or served)) or (started and socket)
---
id: reverse-shell
logsource: {category: process_creation}
detection:
  selection:
    CommandLine|re: '\b(nc|ncat|netcat) (.* )?-[ec] +\S*sh\b'
  condition: selection
