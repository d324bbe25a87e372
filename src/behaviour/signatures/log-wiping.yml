id: log-wiping
title: Wipes logs or shell history
description: It emptied, replaced or deleted a record of what happened.
level: medium
tags: [attack.defense-impairment, attack.t1685.006, attack.t1070.003]
logsource: {category: [file_write, file_delete]}
detection:
  selection:
    Operation: ['truncate', 'delete', 'symlink']
    TargetFilename: ['/var/log/*', '*/.bash_history', '/run/utmp']
  own:
    Dropped: true
    TargetFilename: '/var/log/*'
    Exe: '/usr/bin/dpkg'
  condition: selection and not own
