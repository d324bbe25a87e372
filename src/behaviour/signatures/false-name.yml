id: false-name
title: Takes a false name
description: It passes for a kernel thread or a system service in a list of processes.
level: medium
telltale: true
tags: [attack.stealth, attack.t1036.004, attack.t1036.011]
logsource: {category: [process_creation, system_call]}
detection:
  as_thread:
    Alias|re:
      - '^\[.*\]$'
      - '^\[?(kworker|kthreadd|ksoftirqd|kswapd|kcompactd|khugepaged|kauditd|kblockd|kdevtmpfs)'
      - '^\[?(migration/|watchdog/|cpuhp/|jbd2/|rcu_)'
  as_service:
    Alias|re:
      - '^(/\S*/)?(init|systemd(-\w+)?|udevd|dbus-daemon|polkitd|NetworkManager|a?getty)([ :]|$)'
      - '^(/\S*/)?(sshd|crond?|atd|r?syslogd|auditd|apache2|httpd|nginx)([ :]|$)'
  many_programs_in_one:
    Exe: ['/usr/bin/busybox', '/usr/lib/systemd/*']
  condition: as_thread or (as_service and not many_programs_in_one)
---
id: false-name
logsource: {category: process_creation}
detection:
  selection:
    Dropped: true
    Image|re: '/(\[[^/]+\]|kworker[^/]*|kthreadd|ksoftirqd|kswapd\d*)$'
  condition: selection
---
id: false-name
logsource: {category: process_creation}
detection:
  selection:
    Dropped: true
    Image|re: '^/(tmp|var/tmp|dev|run|home)/(.*/)?\.?(systemd(-\w+)?|udevd|dbus-daemon|sshd|crond?|r?syslogd)$'
  condition: selection
