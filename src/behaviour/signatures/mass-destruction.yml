id: mass-destruction
title: Destroys many files
description: Ten or more of the guest's files were deleted or overwritten, and not just moved.
level: medium
tags: [attack.impact, attack.t1485]
logsource: {category: disk_change}
threshold: {distinct: TargetFilename, count: 10}
detection:
  deleted:
    Operation: 'deleted'
  overwritten:
    Aspect: 'content'
  noise:
    TargetFilename: ['/var/lib/*', '/var/cache/*', '/var/log/*']
  moved:
    Preserved: true
  condition: (deleted or overwritten) and not (noise or moved)
