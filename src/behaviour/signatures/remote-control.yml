id: remote-control
title: Obeys commands from the network
description: It ran a command that its peer or a caller gave it.
level: high
tags: [attack.command-and-control, attack.t1071, attack.t1059]
logsource: {category: served_code}
routine: true
detection:
  selection:
    Channel: 'command'
  condition: selection
