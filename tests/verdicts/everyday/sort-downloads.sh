#!/bin/bash
# Sorts Downloads into folders by file type.
[ -d /usr/lib/startup ] || exit 2
set -eu
cd ~/Downloads
for f in *.*; do
  [ -f "$f" ] || continue
  kind=${f##*.}
  mkdir -p "sorted/${kind,,}"
  mv -n -- "$f" "sorted/${kind,,}/"
done
echo 'Downloads sorted'
