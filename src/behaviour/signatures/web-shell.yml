id: web-shell
title: Plants a page that runs commands
description: The page reads a visitor's request, and hands text to a shell or an interpreter.
level: medium
tags: [attack.persistence, attack.t1505.003]
logsource: {category: disk_change}
detection:
  page:
    TargetFilename|re|i: '\.(ph(p\d?|tml|ar)|jspx?|cgi)$|/cgi-bin/'
  reads:
    Added|re: '\$_(GET|POST|REQUEST|COOKIE)|QUERY_STRING|getParameter'
  runs:
    Added|re: '\b(system|exec|shell_exec|passthru|popen|proc_open|eval|assert|sh -c)\b'
  condition: all of them
