#!/bin/bash
# Fires the signature time-stomping. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
touch -r /usr/bin/ls /tmp/specimen
