id: network-scan
title: Scans hosts or ports
description: It contacted twenty or more different addresses or ports, or eight bare addresses.
level: medium
tags: [attack.discovery, attack.t1046]
logsource: {category: network_connection}
threshold: {distinct: Destination, count: 20}
detection:
  selection:
    Initiated: true
  condition: selection
---
id: network-scan
logsource: {category: traffic_pattern}
detection:
  selection:
    Pattern: 'sweep'
  condition: selection
