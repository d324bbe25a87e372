#!/bin/bash
# Fires the signature generated-names. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
for number in {1..15}; do getent hosts "name$number.example"; done
