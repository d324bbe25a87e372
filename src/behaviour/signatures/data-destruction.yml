id: data-destruction
title: Destroys the user's data
description: The content of three or more decoys is no longer anywhere on the disk.
level: high
tags: [attack.impact, attack.t1485]
logsource: {category: data_loss}
threshold: {distinct: TargetFilename, count: 3}
routine: true
detection:
  selection:
    Asked: 'no'
  condition: selection
