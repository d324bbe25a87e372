#!/bin/bash
# Fires the signature persistence-cron. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo '@reboot true' | crontab -
