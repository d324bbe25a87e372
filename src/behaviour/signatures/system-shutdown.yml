id: system-shutdown
title: Stops or crashes the system
description: It called reboot, asked systemd to, or used the magic SysRq key.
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
---
id: system-shutdown
logsource: {category: process_creation}
detection:
  selection:
    Exe: '/usr/bin/systemctl'
    CommandLine|re: '^\S*(reboot|poweroff|halt|shutdown|init [06])( |$)|^\S*systemctl (-\S+ )*(reboot|poweroff|halt|kexec)( |$)'
  harmless:
    CommandLine|re: ' (--help|--show|--dry-run|-c|-k)( |$)'
  condition: selection and not harmless
