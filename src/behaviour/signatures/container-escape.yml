id: container-escape
title: Looks for a way out of a container
description: It reached for a container engine's socket, the host's root, or a cgroup's release agent.
level: medium
tags: [attack.privilege-escalation, attack.t1611]
logsource: {category: [file_access, file_write, system_call]}
detection:
  selection:
    TargetFilename:
      - '*/docker.sock'
      - '*/containerd.sock'
      - '/proc/1/root/*'
      - '/proc/1/ns/*'
      - '*/release_agent'
    Origin: 'sample'
  condition: selection
