#!/bin/bash
# Fires the signature disk-wipe. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
dd if=/dev/zero of=/dev/vda count=1 status=none
