id: input-capture
title: Watches the user's keyboard or screen
description: It opened an input device, the screen, or the terminal of somebody else's session.
level: medium
tags: [attack.collection, attack.t1056.001, attack.t1113]
logsource: {category: [file_access, file_write]}
detection:
  selection:
    TargetFilename: ['/dev/input/*', '/dev/fb?', '/dev/vcs*', '/dev/pts/0']
    Origin: 'sample'
  condition: selection
