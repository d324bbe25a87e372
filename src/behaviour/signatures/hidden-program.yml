id: hidden-program
title: Hides a program
description: It ran or loaded a file that it had written, under a hidden name or in shared memory.
level: medium
tags: [attack.stealth, attack.t1564.001]
logsource: {category: process_creation}
detection:
  own:
    Dropped: true
  as_program:
    Exe|re: &hidden '^/(tmp|var/tmp|var/lock|run/lock|dev|usr|etc|opt)/(.*/)?\.[^/]|^/dev/shm/|/\.[^/]+$|/\.[. ]+/'
  as_script:
    Script|re: *hidden
  condition: own and 1 of as_*
---
id: hidden-program
logsource: {category: file_access}
detection:
  selection:
    Dropped: true
    TargetFilename|re: '^/(tmp|var/tmp|dev/shm)/(.*/)?\..*\.so[.0-9]*$'
  condition: selection
