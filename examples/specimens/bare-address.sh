#!/bin/bash
# Fires the signature bare-address. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
curl -s http://192.0.2.1/
