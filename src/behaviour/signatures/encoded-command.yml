id: encoded-command
title: Runs a command that it has decoded
description: It piped the output of a decoder into an interpreter, which hides the command from a reader.
level: medium
tags: [attack.stealth, attack.t1140, attack.t1027.010]
logsource: {category: process_creation}
detection:
  selection:
    Script: '-'
    NeighbourImage|endswith: ['/base64', '/base32', '/xxd', '/rev']
  condition: selection
