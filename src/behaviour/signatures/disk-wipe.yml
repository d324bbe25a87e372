id: disk-wipe
title: Writes to the raw disk
description: It opened a block device for writing.
level: high
tags: [attack.impact, attack.t1561]
logsource: {category: file_write}
detection:
  selection:
    Operation: ['write', 'truncate']
    Mode: 'block-device'
  loop:
    TargetFilename: '/dev/loop*'
  condition: selection and not loop
