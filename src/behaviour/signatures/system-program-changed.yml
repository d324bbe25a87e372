id: system-program-changed
title: Replaces a system program
description: The content of an installed program or library changed.
level: medium
tags: [attack.persistence, attack.t1554]
logsource: {category: disk_change}
routine: true
detection:
  selection:
    TargetFilename: ['/usr/bin/*', '/usr/sbin/*', '/usr/lib/*.so*']
    Aspect: 'content'
  condition: selection
