#!/bin/bash
# Fires the signature system-program-changed. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo >>/usr/bin/yes
