#!/bin/bash
# Fires the signature vm-check. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
cat /sys/class/dmi/id/product_name
