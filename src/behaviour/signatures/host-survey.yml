id: host-survey
title: Sends a survey of the machine
description: It told a host what this machine is. Some installers do this too.
level: medium
tags: [attack.discovery, attack.t1082]
logsource: {category: data_flow}
detection:
  selection:
    Kind: 'survey'
  condition: selection
