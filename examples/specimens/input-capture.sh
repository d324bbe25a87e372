#!/bin/bash
# Fires the signature input-capture. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
head -c 1 /dev/input/event0
