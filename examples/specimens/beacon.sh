#!/bin/bash
# Fires the signature beacon. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
for _ in 1 2 3 4 5; do
  curl -s http://c2.example/ >/dev/null
  sleep 300
done
