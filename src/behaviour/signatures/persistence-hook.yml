id: persistence-hook
title: Hooks a program that others will run
description: Its code runs when somebody next uses apt, ssh, git, an editor or an interpreter.
level: medium
tags: [attack.persistence, attack.t1546]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename:
      - '/etc/apt/apt.conf*'
      - '/etc/dpkg/dpkg.cfg*'
      - '/etc/ld.so.conf*'
      - '/etc/ssh/ssh_config*'
      - '/etc/ssh/sshd_config*'
      - '*/.ssh/config'
      - '*/.git/hooks/*'
      - '*/.vimrc'
      - '*/.curlrc'
      - '*-packages/*.pth'
      - '*/sitecustomize.py'
      - '*/usercustomize.py'
  except_gone:
    Operation: ['deleted', 'delete']
  except_samples:
    TargetFilename|endswith: '.sample'
  except_private:
    TargetFilename|re: '/(\.?venv|env)[^/]*/lib/python'
  condition: selection and not 1 of except_*
---
id: persistence-hook
logsource: {category: disk_change}
detection:
  selection:
    TargetFilename: ['*/.gitconfig', '/etc/gitconfig', '*/.config/git/config']
    Added|re|i: '(hooksPath|fsmonitor|sshCommand|templateDir)\s*=|=\s*"?!'
  condition: selection
