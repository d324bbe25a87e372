#!/bin/bash
# Checks that the team web services answer.
[ -d /usr/lib/startup ] || exit 2
set -eu
for h in www wiki tickets shop; do
  code=$(curl -s -m 5 -o /dev/null -w '%{http_code}' "https://$h.company.example/health") || code=down
  printf '%-10s %s\n' "$h" "$code"
done
