#!/bin/bash
# Fires the signature persistence-login. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo true >>/home/user/.bashrc
