#!/bin/bash
# Fires the signature service-killed. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
pkill -9 -x atd
