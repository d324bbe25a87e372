id: generated-names
title: Looks up many names that it does not contact
description: This is how a bot finds its server of the day, or talks through DNS.
level: medium
tags: [attack.command-and-control, attack.t1568.002, attack.t1071.004]
logsource: {category: traffic_pattern}
detection:
  selection:
    Pattern: 'many_names'
  condition: selection
