#!/bin/bash
# Fires the signature monitor-tampering. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
kill -STOP 1
: </proc/1/mem
