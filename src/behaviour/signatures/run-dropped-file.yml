id: run-dropped-file
title: Runs a file that it wrote
description: Installers do this too.
level: low
tags: [attack.execution, attack.t1059]
logsource: {category: process_creation}
detection:
  selection:
    Dropped: true
  condition: selection
