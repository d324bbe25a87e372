#!/bin/bash
# Fires the signature encoded-command. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo dHJ1ZQo= | base64 -d | sh
