id: persistence-service
title: Installs a service or a boot script
description: It starts again at boot.
level: medium
tags: [attack.persistence, attack.t1543.002, attack.t1037.004]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename:
      - '/etc/systemd/*'
      - '*/lib/systemd/system/*'
      - '*/.config/systemd/user/*'
      - '/etc/init.d/*'
      - '/etc/rc?.d/*'
      - '/etc/rc.local'
      - '/etc/udev/rules.d/*'
  gone:
    Operation: 'deleted'
  condition: selection and not gone
