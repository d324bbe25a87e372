#!/bin/bash
# Fires the signature data-destruction. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
rm -r /home/user/Documents/work
