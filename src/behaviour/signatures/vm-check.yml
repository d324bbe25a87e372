id: vm-check
title: Checks for a virtual machine
description: It looked where a hypervisor shows, or at the processor before it left without a word.
level: medium
tags: [attack.stealth, attack.t1497.001]
logsource: {category: file_access}
detection:
  selection:
    TargetFilename:
      - '/sys/class/dmi/id/*'
      - '/sys/devices/virtual/dmi/id/*'
      - '/sys/hypervisor/*'
      - '/proc/scsi/scsi'
  inventory:
    Exe: '/usr/bin/lscpu'
  condition: selection and not inventory
---
id: vm-check
logsource: {category: process_creation}
detection:
  by_tool:
    Image|endswith: '/systemd-detect-virt'
    Installing: false
  by_script:
    Script|endswith: '/virt-what'
  by_search:
    CommandLine|re|i: '^\S*(grep|awk) .*(hypervisor|qemu|vmware|virtualbox|vbox)'
  condition: 1 of by_*
---
id: vm-check
logsource: {category: file_access}
detection:
  selection:
    TargetFilename: ['/proc/cpuinfo', '/proc/modules', '/sys/devices/*/net/*/address']
    Silent: true
  condition: selection
