id: lateral-movement
title: Logs in to other hosts
description: It tried SSH, which offers the user's keys, or Telnet.
level: medium
tags: [attack.lateral-movement, attack.t1021.004]
logsource: {category: network_connection}
detection:
  by_ssh:
    Exe: '/usr/bin/ssh'
    Protocol: 'tcp'
  by_port:
    DestinationPort: [22, 23, 2323]
  elsewhere:
    Outbound: true
  git:
    ParentImage|endswith: '/git'
  condition: 1 of by_* and elsewhere and not git
