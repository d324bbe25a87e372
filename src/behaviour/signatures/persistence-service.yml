id: persistence-service
title: Installs a service or a boot script
description: It starts again at boot, or on a timer.
level: medium
tags: [attack.persistence, attack.t1543.002, attack.t1037.004]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename:
      - '/etc/systemd/*'
      - '*/lib/systemd/system/*'
      - '*/.config/systemd/user/*'
      - '*/systemd/*-generators/*'
      - '*/.local/share/systemd/user/*'
      - '/run/systemd/system/*'
      - '/run/*systemd/transient/*.timer'
      - '/etc/init.d/*'
      - '/etc/rc?.d/*'
      - '/etc/rc.local'
      - '/etc/udev/rules.d/*'
      - '/etc/modprobe.d/*'
      - '/etc/modules-load.d/*'
      - '/etc/network/if-*.d/*'
      - '/etc/NetworkManager/dispatcher.d/*'
  gone:
    Operation: 'deleted'
  condition: selection and not gone
