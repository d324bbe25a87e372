id: cgroup-escape
title: Leaves its cgroup
description: A process outside its cgroup escapes limits and supervision.
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource: {category: system_call}
detection:
  selection:
    Operation: 'change_cgroup'
  condition: selection
