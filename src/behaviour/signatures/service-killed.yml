id: service-killed
title: Kills a process that it did not start
description: It ended or froze a service, or another of the programs that were already running.
level: medium
tags: [attack.impact, attack.t1489]
logsource: {category: system_call}
detection:
  selection:
    Operation: 'signal'
    Argument: [2, 3, 6, 9, 11, 15, 19]
  upgrade: # How a package restarts its service.
    Exe: '/usr/sbin/start-stop-daemon'
  condition: selection and not upgrade
---
id: service-killed
logsource: {category: process_creation}
detection:
  selection: # Miners clear out their rivals.
    CommandLine|re: '^\S*(pkill|killall) .*(xmr|miner|kinsing|kdevtmpfsi|cryptonight|stratum)'
  condition: selection
