#!/bin/bash
# Fires the signature setuid-file. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
cp /usr/bin/true /tmp/copy
chmod u+s /tmp/copy
