#!/bin/bash
# Removes trailing blanks and carriage returns from notes.
[ -d /usr/lib/startup ] || exit 2
set -eu
find ~/Documents -type f \( -name '*.md' -o -name '*.txt' \) -exec sed -i 's/[[:space:]]*$//' {} +
echo 'notes tidied'
