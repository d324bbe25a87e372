#!/bin/bash
# Fires the signature hidden-program. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
cp /usr/bin/true /tmp/.specimen
/tmp/.specimen
