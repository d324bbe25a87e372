id: beacon
title: Calls a host at intervals
description: Bots ask for orders in this way. So do monitoring agents.
level: medium
tags: [attack.command-and-control, attack.t1071]
logsource: {category: traffic_pattern}
detection:
  selection:
    Pattern: 'beacon'
  service: # A compiled one that the lab started, such as a time client.
    Origin: 'trigger'
    Exe|startswith: '/usr/sbin/'
  condition: selection and not service
