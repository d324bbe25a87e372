id: hook-calls-out
title: Leaves work behind that contacts a host
description: A script that it installed used the network, when its time came or it was triggered.
level: medium
tags: [attack.command-and-control, attack.t1071]
logsource: {category: network_connection}
detection:
  selection:
    Origin: ['service', 'boot', 'trigger']
    Outbound: true
    Exe|re: '/(curl|wget|bash|dash|busybox|nc[.a-z]*|socat|openssl|perl|python[0-9.]*)$|^/(tmp|var/tmp|dev|home)/|/\.'
  resolver:
    DestinationPort: 53
  condition: selection and not resolver
