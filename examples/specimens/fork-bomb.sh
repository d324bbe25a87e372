#!/bin/bash
# Fires the signature fork-bomb. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
mkfifo /tmp/gate
for _ in {1..210}; do : </tmp/gate & done
exec 3>/tmp/gate
wait
