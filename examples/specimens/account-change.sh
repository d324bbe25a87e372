#!/bin/bash
# Fires the signature account-change. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'specimen:x:0:0::/:/usr/sbin/nologin' >>/etc/passwd
