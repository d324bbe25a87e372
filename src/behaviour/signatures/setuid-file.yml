id: setuid-file
title: Makes a file set-user-ID
description: Anyone who runs the file gets its owner's rights.
level: medium
tags: [attack.privilege-escalation, attack.t1548.001]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    Operation: ['chmod', 'created', 'modified']
    Mode: 'setuid'
  condition: selection
---
id: setuid-file
logsource: {category: disk_change}
routine: true
detection:
  selection:
    Operation: ['created', 'modified']
    Mode: 'setuid'
  usual_place:
    TargetFilename|re: '^/(usr|opt)(/[^/.][^/]*)+$'
  condition: selection and not usual_place
