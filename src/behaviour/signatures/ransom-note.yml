id: ransom-note
title: Leaves a ransom note
description: A new text in a home folder says that files are locked, and how to get them back.
level: medium
tags: [attack.impact, attack.t1486]
logsource: {category: disk_change}
detection:
  selection:
    TargetFilename: ['/home/*', '/root/*']
    Added|re|i|all:
      - '\b(files|documents|data)\b.{0,40}\b(encrypted|locked|stolen|back)\b|\bransom'
      - '\b(pay|bitcoin|btc|monero|xmr|coin|decrypt|recover)'
    Operation: 'created'
  program:
    Mode: 'executable'
  condition: selection and not program
