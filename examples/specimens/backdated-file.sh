#!/bin/bash
# Fires the signature backdated-file. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo new >/tmp/old
touch -d 2015-01-01 /tmp/old
