#!/bin/bash
# Fires the signature kernel-setting. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 10 >/proc/sys/vm/swappiness
