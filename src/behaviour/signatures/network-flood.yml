id: network-flood
title: Floods a host
description: It called one host 25 times or more, not for different pages, or sent it 16 KiB of datagrams.
level: medium
tags: [attack.impact, attack.t1498]
logsource: {category: traffic_pattern}
detection:
  selection:
    Pattern: 'flood'
  condition: selection
