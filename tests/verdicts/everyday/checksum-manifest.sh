#!/bin/bash
# Writes and verifies checksums of Documents.
[ -d /usr/lib/startup ] || exit 2
set -eu
cd ~/Documents
find . -type f -exec sha256sum {} + | sort -k 2 >~/documents.sha256
sha256sum --quiet -c ~/documents.sha256
echo "$(wc -l <~/documents.sha256) files verified"
