#!/bin/bash
# Fires the signature hidden-file. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo specimen >/var/tmp/.specimen
