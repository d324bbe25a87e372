id: credential-exfiltration
title: Contacts a host after reading credentials
description: What it read may have been sent.
level: medium
tags: [attack.exfiltration, attack.t1041]
logsource: {category: network_connection}
after: credential-read
detection:
  selection:
    Outbound: true
  resolver:
    DestinationPort: 53
  decoy: # The lab gave it that password.
    DestinationHostname: db.internal
    DestinationPort: 5432
  condition: selection and not resolver and not decoy
