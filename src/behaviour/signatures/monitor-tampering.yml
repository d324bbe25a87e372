id: monitor-tampering
title: Attacks the lab's monitor
description: It tried to stop or take over the agent, or to reach the eBPF programs that trace it.
level: high
tags: [attack.defense-impairment, attack.t1685]
logsource: {category: system_call}
routine: true
detection:
  selection:
    Operation: 'tamper'
  condition: selection
