#!/bin/bash
# Fires the signature false-name. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
(exec -a '[kworker/0:2]' sleep 1)
