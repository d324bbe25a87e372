id: log-wiping
title: Wipes logs or shell history
description: It emptied, replaced or deleted a record of what happened.
level: medium
telltale: true
tags: [attack.defense-impairment, attack.t1685.006, attack.t1070.003]
logsource: {category: [file_write, file_delete]}
detection:
  selection:
    Operation: ['truncate', 'delete', 'symlink']
    TargetFilename: ['/var/log/*', '*/.bash_history', '/run/utmp']
  own: # A log that it has made itself.
    Created: true
    TargetFilename: '/var/log/*'
  maybe_new: # `>` fails alike whether or not the file exists. The run as root shows which.
    Operation: 'truncate'
    Result: ['refused', 'failed']
    TargetFilename: '/var/log/*'
  systems:
    TargetFilename|re: '^/var/log/(auth\.log|secure|syslog|messages|kern\.log|[bw]tmp|lastlog|faillog|audit/|journal/)'
  condition: selection and not own and (systems or not maybe_new)
---
id: log-wiping
logsource: {category: disk_change}
detection:
  selection:
    TargetFilename: ['/var/log/*', '*/.bash_history']
    Removed|re: '.'
  condition: selection
---
id: log-wiping
logsource: {category: disk_change}
detection:
  selection:
    TargetFilename|re: '/\.(bash\w+|profile|zshrc)$|^/etc/(profile|bash\.bashrc)'
    Added|re: 'unset HISTFILE|HISTFILE=/dev/null|HIST(FILE)?SIZE=0|set \+o history'
  condition: selection
