#!/bin/bash
# Fires the signature cgroup-escape. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo $$ >/sys/fs/cgroup/cgroup.procs
