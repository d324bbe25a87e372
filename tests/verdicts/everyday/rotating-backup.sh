#!/bin/bash
# Backs up Documents locally and drops archives older than a month.
[ -d /usr/lib/startup ] || exit 2
set -eu
mkdir -p ~/backups
out=~/backups/documents-$(date +%F).tar.gz
tar -czf "$out" -C ~ Documents
gzip -t "$out"
find ~/backups -name 'documents-*.tar.gz' -mtime +30 -delete
echo "saved $out"
