id: mass-encryption
title: Encrypts the user's files
description: Eight or more files gave way to random-looking data.
level: high
tags: [attack.impact, attack.t1486]
logsource: {category: disk_change}
threshold: {distinct: TargetFilename, count: 8}
detection:
  selection:
    Random: true
    Replaces: true
  condition: selection
