id: data-staging
title: Gathers documents in a hidden place
description: It read the user's documents, and wrote a hidden file in a scratch folder.
level: medium
tags: [attack.collection, attack.t1074.001]
logsource: {category: file_write}
after: documents-read
detection:
  selection:
    Operation: ['create', 'rename']
    TargetFilename|re: '^/(tmp|var/tmp|dev/shm)/(.*/)?\.[^/]'
  condition: selection
---
id: data-staging
logsource: {category: process_creation}
detection:
  selection:
    Exe|endswith: ['/tar', '/zip']
    CommandLine|re|all: [' /(tmp|var/tmp|dev/shm)/(\S*/)?\.[^/]', '\bDocuments\b']
  condition: selection
