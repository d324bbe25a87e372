#!/bin/bash
# Fires the signature raw-packets. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
python3 -c 'import socket; socket.socket(socket.AF_PACKET, socket.SOCK_RAW)'
