id: kernel-setting
title: Changes a setting of the kernel
description: It wrote below /proc/sys. Installers do this too.
level: low
tags: [attack.defense-impairment, attack.t1685]
logsource: {category: file_write}
detection:
  selection:
    TargetFilename|startswith: '/proc/sys/'
  condition: selection
