id: persistence-login
title: Hooks a shell profile or a desktop login
description: It starts again when someone logs in.
level: medium
tags: [attack.persistence, attack.t1546.004, attack.t1547.013]
logsource: {category: [file_write, disk_change]}
detection:
  in_a_home: # A copy anywhere else is never run.
    TargetFilename|re: '^/(root|home/[^/]+|etc/skel|var/www|var/lib/[^/]+)/\.(bashrc|bash_(profile|login|logout|aliases)|profile|zshrc|zshenv|zprofile|xprofile|xsession|xinitrc|pam_environment|ssh/(rc|environment))$'
  elsewhere:
    TargetFilename:
      - '/etc/profile'
      - '/etc/profile.d/*'
      - '/etc/bash.bashrc'
      - '/etc/environment'
      - '/etc/ssh/sshrc'
      - '*/.config/fish/*.fish'
      - '*/autostart/*.desktop'
      - '/etc/update-motd.d/*'
  gone:
    Operation: 'deleted'
  condition: (in_a_home or elsewhere) and not gone
---
id: persistence-login
logsource: {category: disk_change}
routine: true
detection:
  selection:
    TargetFilename: ['/etc/profile*', '/etc/bash.bashrc', '/etc/environment']
    Added|re|m: '^[^#\n]*(LD_PRELOAD|LD_AUDIT|BASH_ENV)='
  condition: selection
