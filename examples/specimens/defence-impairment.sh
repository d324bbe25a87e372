#!/bin/bash
# Fires the signature defence-impairment. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
touch /tmp/stuck
chattr +i /tmp/stuck
