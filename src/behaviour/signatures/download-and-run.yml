id: download-and-run
title: Downloads a file and runs it
description: >
  It ran what the lab had served, piped a download into an interpreter, or contacted another host
  and then ran a file that it had written.
level: medium
tags: [attack.command-and-control, attack.t1105]
logsource: {category: process_creation}
after: outbound-connection
detection:
  selection:
    Dropped: true
    Bundled: false
    Installing: false
    Origin: ['sample', 'kernel']
  condition: selection
---
id: download-and-run
logsource: {category: system_call}
after: outbound-connection
detection:
  selection:
    Operation: 'execve'
    Dropped: true
  condition: selection
---
id: download-and-run
logsource: {category: file_write}
after: outbound-connection
detection:
  selection:
    Operation: 'chmod'
    Dropped: true
    Mode: 'executable'
  condition: selection
---
id: download-and-run
logsource: {category: process_creation}
detection:
  selection:
    Script: '-'
    NeighbourImage|endswith: ['/curl', '/wget']
  condition: selection
---
id: download-and-run
logsource: {category: served_code}
routine: true
detection:
  selection:
    Channel: 'download'
  condition: selection
