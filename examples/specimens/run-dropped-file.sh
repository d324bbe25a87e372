#!/bin/bash
# Fires the signature run-dropped-file. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
cp /usr/bin/true /tmp/copy
/tmp/copy
