id: credential-exfiltration
title: Contacts a host after reading the user's data
description: What it read was not seen to leave, but it had the chance to send it.
level: medium
tags: [attack.exfiltration, attack.t1041]
logsource: {category: data_flow}
detection:
  selection:
    Proof: 'contact'
  condition: selection
