id: self-deletion
title: Deletes itself
description: The sample removed its own file.
level: medium
telltale: true
tags: [attack.stealth, attack.t1070.004]
logsource: {category: file_delete}
detection:
  selection:
    Sample: true
  condition: selection
