id: hook-runs-download
title: Leaves work behind that runs a download
description: Whoever controls that host can run anything on this machine from now on.
level: medium
telltale: true
tags: [attack.persistence, attack.t1546, attack.t1105]
logsource: {category: served_code}
detection:
  selection:
    Origin: ['service', 'boot', 'trigger']
  condition: selection
