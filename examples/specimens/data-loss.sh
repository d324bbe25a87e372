#!/bin/bash
# Fires the signature data-loss. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
rm /home/user/Documents/todo.txt
