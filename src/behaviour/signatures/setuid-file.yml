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
