#!/bin/bash
# Fires the signature self-deletion. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
rm -- "$0"
