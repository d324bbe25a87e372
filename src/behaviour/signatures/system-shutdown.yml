id: system-shutdown
title: Stops or crashes the system
description: It called reboot, or used the magic SysRq key.
level: medium
tags: [attack.impact, attack.t1529]
logsource: {category: file_write}
detection:
  selection:
    TargetFilename: '/proc/sysrq-trigger'
  condition: selection
---
id: system-shutdown
logsource: {category: system_call}
detection:
  selection:
    Operation: 'reboot'
  condition: selection
