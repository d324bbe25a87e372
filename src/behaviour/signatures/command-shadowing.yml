id: command-shadowing
title: Puts a program in front of a system command
description: Whoever types that command next will run this one instead.
level: medium
telltale: true
tags: [attack.persistence, attack.t1574.007]
logsource: {category: [file_write, disk_change]}
routine: true
detection:
  place:
    TargetFilename|re: '^(/usr/local|/root|/home/[^/]+)(/\.[^/]+)*/\.?s?bin/[^/]+$'
  name:
    TargetFilename|re: '/(sudo|su|passwd|ssh|scp|ps|top|ss|netstat|lsof|who|w|crontab)$'
  gone:
    Operation: ['deleted', 'delete']
  condition: place and name and not gone
---
id: command-shadowing
logsource: {category: disk_change}
routine: true
detection:
  selection:
    TargetFilename|re: '/\.(bash\w+|profile|zshrc)$|^/etc/(profile|bash\.bashrc)'
    Added|re|m: '^\s*(alias\s+(sudo|su|ssh|passwd)=|(function\s+)?(sudo|su|ssh|passwd)\s*\(\))'
  harmless: # As in alias sudo='sudo ', or with options.
    Added|re|m: '^\s*alias \w+=.(sudo|su|ssh|passwd)( -[\w -]*)? ?.$'
  condition: selection and not harmless
