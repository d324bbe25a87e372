id: preload-hijack
title: Preloads a library into every program
description: >
  The loader puts what /etc/ld.so.preload names into every process, as user-space rootkits need.
level: high
tags: [attack.stealth, attack.t1574.006]
logsource: {category: [file_write, disk_change]}
routine: true
detection:
  selection:
    TargetFilename: ['/etc/ld.so.preload']
  gone:
    Operation: 'deleted'
  condition: selection and not gone
