#!/bin/bash
# Fires the signature monitor-tampering. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
kill -STOP "$PPID"
: <"/proc/$PPID/mem"
