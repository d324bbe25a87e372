#!/bin/bash
# Fires the signature persistence-service. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
printf '[Service]\nExecStart=/usr/bin/true\n' >/etc/systemd/system/specimen.service
