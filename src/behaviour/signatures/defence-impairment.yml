id: defence-impairment
title: Switches off defences
description: >
  It emptied the firewall, stopped a security service, made a file unchangeable, or set one of the
  kernel's protections.
level: medium
telltale: true
tags: [attack.defense-impairment, attack.t1685, attack.t1686]
logsource: {category: process_creation}
detection:
  selection:
    CommandLine|re:
      - '^\S*(ip6?tables (.* )?(-F|--flush)( -\w.*)?$|ip6?tables (.* )?-P \w+ ACCEPT|nft flush ruleset)'
      - '^\S*(setenforce 0|ufw disable|chattr (.* )?\+i)'
      - '^\S*(systemctl (stop|disable|mask)|pkill|killall) (.* )?(auditd|apparmor|firewalld|ufw|rsyslog|syslog-ng|journald|fail2ban|falcon|wazuh|osquery|clam)'
  condition: selection
---
id: defence-impairment
logsource: {category: file_write}
detection:
  selection:
    TargetFilename: ['/proc/sys/kernel/randomize_va_space', '/proc/sys/kernel/yama/ptrace_scope']
  condition: selection
