id: defence-impairment
title: Switches off defences
description: It emptied the firewall, stopped a security service, or made a file unchangeable.
level: medium
tags: [attack.defense-evasion, attack.t1562.001, attack.t1562.004]
logsource: {category: process_creation}
detection:
  selection:
    CommandLine|re:
      - '^\S*iptables (.* )?(-F|--flush)\b'
      - '^\S*(setenforce 0|ufw disable|chattr (.* )?\+i)'
      - '^\S*(systemctl (stop|disable|mask)|pkill|killall) (.* )?(auditd|apparmor|firewalld|rsyslog)'
  condition: selection
