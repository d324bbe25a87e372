#!/bin/bash
# Fires the signature network-scan. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
for host in {1..25}; do
  : >"/dev/tcp/192.0.2.$host/22"
done
