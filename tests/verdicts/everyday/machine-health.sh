#!/bin/bash
# Prints load, memory, disk and the busiest processes.
[ -d /usr/lib/startup ] || exit 2
set -eu
echo "$(uname -n), kernel $(uname -r), $(date)"
cat /proc/loadavg
free -m
df -h "$HOME"
ps -eo pid,user,pmem,comm --sort=-pmem | sed -n 1,6p
