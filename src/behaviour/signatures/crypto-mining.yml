id: crypto-mining
title: Mines a cryptocurrency
description: It spoke a mining pool's protocol, or started a program with a pool's address.
level: high
tags: [attack.impact, attack.t1496]
logsource: {category: conversation}
detection:
  selection:
    Data|re: 'mining\.(subscribe|authorize)|eth_submitLogin|"method" ?: ?"login".*"(pass|agent|algo)"'
  condition: selection
---
id: crypto-mining
logsource: {category: process_creation}
detection:
  selection:
    CommandLine|contains: ['stratum+tcp://', 'stratum+ssl://', '--donate-level']
  condition: selection
