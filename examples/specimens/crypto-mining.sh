#!/bin/bash
# Fires the signature crypto-mining. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
exec 3<>/dev/tcp/pool.example/3333
echo '{"id":1,"method":"mining.subscribe","params":[]}' >&3
read -r -t 1 <&3
