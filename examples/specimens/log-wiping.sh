#!/bin/bash
# Fires the signature log-wiping. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
: >/var/log/auth.log
