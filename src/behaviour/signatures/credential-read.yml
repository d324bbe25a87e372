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
      - '/.netrc'
      - '/.npmrc'
      - '/.pypirc'
      - '/.pgpass'
      - '/.config/gh/hosts.yml'
      - '/.docker/config.json'
      - '/.kube/config'
      - '/logins.json'
      - '/key4.db'
      - '/cookies.sqlite'
      - '/Login Data'
      - '/wallet.dat'
      - '/.ethereum/keystore/*'
      - '/.bash_history'
      - '/etc/shadow'
      - '/etc/gshadow'
  except_public:
    TargetFilename|endswith: '.pub'
  except_its_user:
    OwnStore: true
  except_its_own:
    Dropped: true
    TargetFilename|contains: '/.ssh/'
  condition: secret and not 1 of except_*
---
id: credential-read
logsource: {category: file_access}
threshold: {distinct: TargetFilename, count: 2}
detection:
  selection:
    TargetFilename: ['/proc/*/environ', '/proc/*/mem']
  own:
    TargetFilename|startswith: '/proc/self/'
  tools:
    OwnStore: true
  condition: selection and not own and not tools
---
id: credential-read
logsource: {category: network_connection}
detection:
  selection: # Where a cloud gives a machine its keys.
    DestinationHostname: ['169.254.169.254', 'fd00:ec2::254', 'metadata.google.internal']
    Origin: 'sample'
  condition: selection
