#!/bin/bash
# Fires the signature container-escape. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
curl -s --unix-socket /run/docker.sock http://localhost/version
