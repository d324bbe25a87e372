#!/bin/bash
# Fires the signature data-staging. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
tar -czf /tmp/.cache -C /home/user Documents
