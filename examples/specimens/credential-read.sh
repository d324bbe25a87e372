#!/bin/bash
# Fires the signature credential-read. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
cat /home/user/.aws/credentials >/dev/null
