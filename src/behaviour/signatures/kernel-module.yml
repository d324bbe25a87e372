id: kernel-module
title: Loads a kernel module
description: Code in the kernel can hide anything. The modules that came with it are left out.
level: medium
tags: [attack.persistence, attack.t1547.006]
logsource: {category: system_call}
detection:
  selection:
    Operation: ['init_module', 'finit_module', 'kexec_load']
  stock:
    Stock: true
  condition: selection and not stock
