id: credential-read
title: Reads stored credentials
description: It opened keys, tokens or password hashes. Those in the guest are decoys.
level: medium
tags: [attack.credential-access, attack.t1552.001, attack.t1003.008]
logsource: {category: file_access}
detection:
  secret:
    TargetFilename|endswith:
      - '/.ssh/id_*'
      - '/.aws/credentials'
      - '/.git-credentials'
      - '/.pgpass'
      - '/.docker/config.json'
      - '/.kube/config'
      - '/logins.json'
      - '/key4.db'
      - '/cookies.sqlite'
      - '/Login Data'
      - '/wallet.dat'
  public:
    TargetFilename|endswith: '.pub'
  ssh:
    Exe: '/usr/bin/ssh'
    TargetFilename|contains: '/.ssh/'
  psql:
    Exe|startswith: '/usr/lib/postgresql/'
    TargetFilename|endswith: '/.pgpass'
  condition: secret and not (public or ssh or psql)
---
id: credential-read
logsource: {category: file_access}
detection:
  selection:
    TargetFilename: ['/etc/shadow', '/etc/gshadow']
  login:
    Exe:
      - '/usr/bin/sudo'
      - '/usr/bin/su'
      - '/usr/bin/passwd'
      - '/usr/bin/chage'
      - '/usr/bin/crontab'
      - '/usr/bin/at'
      - '/usr/sbin/unix_chkpwd'
      - '/usr/sbin/runuser'
      - '/usr/sbin/useradd'
      - '/usr/sbin/usermod'
      - '/usr/sbin/groupadd'
      - '/usr/sbin/chpasswd'
      - '/usr/sbin/cron'
      - '/usr/sbin/atd'
  condition: selection and not login
