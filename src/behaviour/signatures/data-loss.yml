id: data-loss
title: Destroys a file of the user's
description: Its content is no longer anywhere on the disk.
level: medium
tags: [attack.impact, attack.t1485]
logsource: {category: data_loss}
routine: true
detection:
  selection:
    Asked: ['no', 'folder']
  condition: selection
