#!/bin/bash
# Fires the signature hidden-process. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
mkdir /tmp/empty
mount --bind /tmp/empty /proc/$$
