id: persistence-login
title: Hooks a shell profile or a desktop login
description: It starts again when someone logs in.
level: medium
tags: [attack.persistence, attack.t1546.004, attack.t1547.013]
logsource: {category: [file_write, disk_change]}
detection:
  in_a_home: # A copy anywhere else is never run.
    TargetFilename|re: '^/(root|home/[^/]+|etc/skel|var/www|var/lib/[^/]+)/\.(bashrc|bash_profile|bash_login|profile|zshrc)$'
  elsewhere:
    TargetFilename:
      - '/etc/profile'
      - '/etc/profile.d/*'
      - '/etc/bash.bashrc'
      - '*/autostart/*.desktop'
      - '/etc/update-motd.d/*'
  gone:
    Operation: 'deleted'
  condition: (in_a_home or elsewhere) and not gone
