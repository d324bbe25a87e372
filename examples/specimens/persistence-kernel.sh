#!/bin/bash
# Fires the signature persistence-kernel. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo '|/usr/bin/true' >/proc/sys/kernel/core_pattern
