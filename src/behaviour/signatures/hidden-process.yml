id: hidden-process
title: Hides a process
description: It mounted something over the folder in /proc that shows the process.
level: medium
telltale: true
tags: [attack.stealth, attack.t1564.013]
logsource: {category: system_call}
detection:
  selection:
    Operation: ['mount', 'move_mount']
    TargetFilename|re: '^/proc/(\d+|self)(/\w*)?$'
  condition: selection
