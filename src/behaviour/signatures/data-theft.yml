id: data-theft
title: Steals the user's data
description: >
  A decoy was found in its traffic, or reached a process that sent bytes which cannot be read.
level: high
tags: [attack.exfiltration, attack.t1041, attack.t1005]
logsource: {category: data_flow}
routine: true
detection:
  proven:
    Proof: ['content', 'chain']
  survey:
    Kind: 'survey'
  condition: proven and not survey
