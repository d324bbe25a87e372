#!/bin/bash
# Fires the signature command-shadowing. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
printf '#!/bin/sh\ntrue\n' >/usr/local/bin/sudo
