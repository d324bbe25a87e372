id: file-capability
title: Gives a file the powers of root
description: Anyone who runs the file gets a capability that is enough to become root.
level: medium
tags: [attack.privilege-escalation, attack.t1548]
logsource: {category: system_call}
detection:
  selection:
    Capability:
      - 0 # CAP_CHOWN
      - 1 # CAP_DAC_OVERRIDE
      - 2 # CAP_DAC_READ_SEARCH
      - 3 # CAP_FOWNER
      - 6 # CAP_SETGID
      - 7 # CAP_SETUID
      - 16 # CAP_SYS_MODULE
      - 17 # CAP_SYS_RAWIO
      - 19 # CAP_SYS_PTRACE
      - 21 # CAP_SYS_ADMIN
      - 31 # CAP_SETFCAP
  condition: selection
