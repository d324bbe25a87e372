#!/bin/bash
# Fires the signature system-shutdown. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo h >/proc/sysrq-trigger # Only prints its help.
