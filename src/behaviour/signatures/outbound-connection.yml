id: outbound-connection
title: Contacts another host
description: Other rules start from this one.
level: hidden
logsource: {category: network_connection}
detection:
  selection:
    Outbound: true
  resolver:
    DestinationPort: 53
  condition: selection and not resolver
