id: persistence-kernel
title: Has the kernel run a program
description: The kernel starts it as root when a program crashes, or when it needs a helper.
level: medium
tags: [attack.persistence, attack.t1546]
logsource: {category: file_write}
detection:
  selection:
    TargetFilename:
      - '/proc/sys/kernel/core_pattern'
      - '/proc/sys/kernel/modprobe'
      - '/proc/sys/kernel/poweroff_cmd'
      - '/proc/sys/kernel/hotplug'
      - '/sys/kernel/uevent_helper'
  condition: selection
