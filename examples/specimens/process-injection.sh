#!/bin/bash
# Fires the signature process-injection. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
sleep 5 &
: >>"/proc/$!/mem"
kill $!
