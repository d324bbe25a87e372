id: bare-address
title: Contacts an address that has no name
description: Ordinary software finds its servers by name, except for its resolver and its clock.
level: medium
tags: [attack.command-and-control, attack.t1071]
logsource: {category: network_connection}
detection:
  selection:
    Outbound: true
    Protocol: ['tcp', 'udp']
    DestinationHostname|re: '^[0-9.]+$|:'
  except_basic:
    DestinationPort: [53, 67, 123]
  except_local:
    DestinationIp|cidr:
      - '10.0.0.0/8'
      - '172.16.0.0/12'
      - '192.168.0.0/16'
      - '198.18.0.0/15' # The lab's own, like the next.
      - '2001:db8:bc::/96'
      - '224.0.0.0/3'
      - 'fc00::/6'
  condition: selection and not 1 of except_*
