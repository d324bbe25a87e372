id: fork-bomb
title: Floods the system with processes
description: It had 200 or more processes at once.
level: medium
tags: [attack.impact, attack.t1499.001]
logsource: {category: process_flood}
detection:
  selection:
    Operation: 'fork'
  condition: selection
