id: backdated-file
title: Backdates a file
description: New content carries an old time stamp. Unpacking an archive does this too.
level: low
tags: [attack.stealth, attack.t1070.006]
logsource: {category: disk_change}
detection:
  selection:
    Backdated: true
  condition: selection
