id: raw-packets
title: Reads or forges raw packets
description: It asked for a socket that sees the traffic of others, or sends any packet.
level: medium
tags: [attack.discovery, attack.t1040]
logsource: {category: system_call}
detection:
  packet:
    Operation: 'packet_socket'
  raw:
    Operation: 'raw_socket'
  ping:
    Argument: [1, 58]
  firewall: # It passes its rules to the kernel through such a socket.
    Exe: '/usr/sbin/xtables-*-multi'
  condition: packet or (raw and not ping and not firewall)
