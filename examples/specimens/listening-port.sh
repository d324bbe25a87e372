#!/bin/bash
# Fires the signature listening-port. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
timeout 1 nc -l 4444
