id: account-change
title: Changes accounts or their rights
description: It wrote to the files that say who may log in or become root.
level: medium
tags: [attack.persistence, attack.t1136.001, attack.t1098]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename:
      - '/etc/passwd'
      - '/etc/shadow'
      - '/etc/sudoers'
      - '/etc/sudoers.d/*'
      - '/etc/pam.d/*'
  gone:
    Operation: 'deleted'
  condition: selection and not gone
---
id: account-change
logsource: {category: disk_change}
routine: true
detection:
  selection:
    TargetFilename: '/etc/group'
    Added|re|m: '^(sudo|root|shadow|disk):[^:]*:\d+:\S'
  password:
    TargetFilename: '/etc/shadow'
    Added|re|m: '^[^:]+:[^:*!]'
  condition: selection or password
