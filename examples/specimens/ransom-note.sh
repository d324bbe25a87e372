#!/bin/bash
# Fires the signature ransom-note. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'Specimen: your files are locked. Pay nothing.' >/home/user/Desktop/README.txt
