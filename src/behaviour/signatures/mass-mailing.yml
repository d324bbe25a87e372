id: mass-mailing
title: Sends mail to many people
description: It had eight or more recipients.
level: medium
tags: [attack.initial-access, attack.t1566]
logsource: {category: traffic_pattern}
detection:
  selection:
    Pattern: 'many_recipients'
  condition: selection
