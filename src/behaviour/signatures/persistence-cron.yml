id: persistence-cron
title: Schedules a job with cron or at
description: Scheduled work outlives the process and, for cron, a reboot.
level: medium
tags: [attack.persistence, attack.t1053.003, attack.t1053.002]
logsource: {category: [file_write, disk_change]}
detection:
  selection:
    TargetFilename: ['/etc/crontab', '/etc/anacrontab', '/etc/cron.*/*', '/var/spool/cron/*']
  gone:
    Operation: 'deleted'
  condition: selection and not gone
