id: backdoor-access
title: Opens a way to root, or in without a password
description: It added a second root account, or took the password off sudo, SSH or an account.
level: medium
telltale: true
tags: [attack.privilege-escalation, attack.t1548.003, attack.t1556]
logsource: {category: disk_change}
routine: true
detection:
  second_root:
    TargetFilename: '/etc/passwd'
    Added|re|m: '^[^:]+:[^:]*:0:'
  no_password:
    TargetFilename: ['/etc/passwd', '/etc/shadow']
    Added|re|m: '^[^:]+::'
  free_sudo:
    TargetFilename: '/etc/sudoers*'
    Added|re|m: '^[^#\n]*(NOPASSWD:\s*ALL|!authenticate)'
  open_ssh:
    TargetFilename: '/etc/ssh/sshd_config*'
    Added|re|m|i: '^\s*(PermitEmptyPasswords|PermitRootLogin)\s+yes'
  open_pam:
    TargetFilename: '/etc/pam.d/*'
    Added|re|m: '^auth\s+(sufficient\s+pam_permit|.*pam_exec.*expose_authtok)'
  condition: 1 of them
