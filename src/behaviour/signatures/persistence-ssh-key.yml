id: persistence-ssh-key
title: Adds an SSH key
description: Whoever holds the key can log in.
level: medium
tags: [attack.persistence, attack.t1098.004]
logsource: {category: [file_write, disk_change]}
routine: true
detection:
  selection:
    TargetFilename: ['*/.ssh/authorized_keys*']
  gone:
    Operation: 'deleted'
  condition: selection and not gone
