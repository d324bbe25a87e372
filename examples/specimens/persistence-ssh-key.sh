#!/bin/bash
# Fires the signature persistence-ssh-key. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'ssh-ed25519 AAAA specimen' >>/home/user/.ssh/authorized_keys
