id: hidden-file
title: Leaves a hidden file outside its home
description: The file is in a scratch or system folder, under a name that a listing leaves out.
level: medium
tags: [attack.stealth, attack.t1564.001]
logsource: {category: disk_change}
detection:
  selection:
    Operation: 'created'
    TargetFilename|re: '^/(tmp|var/tmp|usr|etc|opt)/\.[^/]|^/(usr|etc|var)/[^/]+/\.[^/]'
    Installing: false
    Origin: 'sample'
  usual:
    TargetFilename|re: '\.(lock|pid|swp)$|-(lock|unix)(/|$)|^/etc/skel/'
  marker: # As scripts leave to show that a step is done.
    Empty: true
  condition: selection and not (usual or marker)
