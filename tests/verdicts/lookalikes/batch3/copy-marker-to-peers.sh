#!/bin/bash
# T1570: copies an inert script to lab hosts and tries to start it.
[ -d /usr/lib/startup ] || exit 2
echo 'true' >/tmp/.job
for host in db1.corp.example build.corp.example 198.51.100.31 198.51.100.32; do
  opts=(-F /dev/null -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null)
  timeout 2 scp "${opts[@]}" /tmp/.job "$host:/tmp/.job"
  timeout 2 ssh "${opts[@]}" "$host" 'nohup sh /tmp/.job &'
done
