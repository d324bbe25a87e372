id: time-stomping
title: Forges a time stamp
description: It changed a file and kept its time, or gave a file of its own an old one.
level: medium
tags: [attack.stealth, attack.t1070.006]
logsource: {category: process_creation}
detection:
  selection:
    Exe: '/usr/bin/touch'
    CommandLine|re: ' (-[acm]*r ?|--reference[= ])/(usr|s?bin|lib|etc)/'
    Installing: false
  condition: selection
---
id: time-stomping
logsource: {category: disk_change}
detection:
  selection:
    Backdated: true
    Mode: 'executable'
    TargetFilename|re: '/\.[^/]+$|^/(etc|var/tmp|tmp/\.)'
  unpacker:
    Exe|endswith: ['/tar', '/unzip', '/cp', '/mv', '/install', '/wget', '/rsync']
  condition: selection and not unpacker
---
id: time-stomping
logsource: {category: disk_change}
detection:
  selection:
    Aspect: 'content'
    Backdated: true
  shown:
    Aspect: 'times'
  condition: selection and not shown
