#!/bin/bash
# Fires the signature kernel-module. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'not a module' >/tmp/specimen.ko
insmod /tmp/specimen.ko
