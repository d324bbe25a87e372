#!/bin/bash
# Fires the signature mass-mailing. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
recipients=()
for number in {1..8}; do recipients+=(--mail-rcpt "staff$number@firm.example"); done
echo Hello | curl -s smtp://mail.example --mail-from a@sender.example "${recipients[@]}" -T -
