#!/bin/bash
# Fires the signature preload-hijack. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo /usr/lib/x86_64-linux-gnu/libm.so.6 >/etc/ld.so.preload
