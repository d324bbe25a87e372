id: persistence-login
title: Hooks a shell profile or a desktop login
description: It starts again when someone logs in.
level: medium
tags: [attack.persistence, attack.t1546.004, attack.t1547.013]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename:
      - '*/.bashrc'
      - '*/.bash_profile'
      - '*/.bash_login'
      - '*/.profile'
      - '*/.zshrc'
      - '/etc/profile'
      - '/etc/profile.d/*'
      - '/etc/bash.bashrc'
      - '*/autostart/*.desktop'
      - '/etc/update-motd.d/*'
  gone:
    Operation: 'deleted'
  condition: selection and not gone
