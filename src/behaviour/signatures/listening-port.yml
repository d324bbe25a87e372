id: listening-port
title: Listens on a port
description: It waits for connections.
level: low
tags: [attack.command-and-control, attack.t1571]
logsource: {category: network_listen}
detection:
  selection:
    Initiated: false
  condition: selection
