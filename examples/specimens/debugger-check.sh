#!/bin/bash
# Fires the signature debugger-check. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
grep TracerPid /proc/self/status
