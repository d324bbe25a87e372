id: network-scan
title: Scans hosts or ports
description: It contacted twenty or more different addresses or ports.
level: medium
tags: [attack.discovery, attack.t1046]
logsource: {category: network_connection}
threshold: {distinct: Destination, count: 20}
detection:
  selection:
    Initiated: true
  condition: selection
