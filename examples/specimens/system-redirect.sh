#!/bin/bash
# Fires the signature system-redirect. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo '192.0.2.1 updates.example' >>/etc/hosts
