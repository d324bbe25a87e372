#!/bin/bash
# Fires the signature password-guessing. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
for number in 1 2 3 4; do curl -s -u "admin:guess$number" http://router.example/; done
