id: foreign-settings
title: Changes the settings of the system or of another program
description: It wrote to a file that a browser, a package manager or a cloud client obeys, or one in /etc.
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource: {category: disk_change}
detection:
  program:
    TargetFilename|re: '^/(root|home/[^/]+)/\.(mozilla/|config/(google-chrome|chromium|pip|gh)/|aws/|kube/|docker/|pip/|(npm|pypi|net|wget)rc$)'
  system:
    TargetFilename|re: '^/(etc|boot)/|^/var/www/'
    Operation: ['modified', 'deleted']
    Installing: false
  folder:
    Mode: 'folder'
  condition: (program or system) and not folder
