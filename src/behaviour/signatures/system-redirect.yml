id: system-redirect
title: Changes whom the system trusts or asks
description: It changed the host names, resolvers, proxies, authorities or package sources.
level: medium
tags: [attack.defense-impairment, attack.t1553.004, attack.t1565.001]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename:
      - '/etc/hosts'
      - '/etc/resolv.conf'
      - '/etc/nsswitch.conf'
      - '/etc/ssl/certs/ca-certificates.crt'
      - '/usr/local/share/ca-certificates/*'
      - '/etc/apt/sources.list*'
      - '/etc/apt/trusted.gpg*'
  condition: selection
---
id: system-redirect
logsource: {category: disk_change}
routine: true
detection:
  selection:
    TargetFilename: ['/etc/hosts', '/usr/local/share/ca-certificates/*']
  condition: selection
