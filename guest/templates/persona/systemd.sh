#!/bin/bash
# Sets systemd up so that it does nothing of its own while a sample runs: no job comes due, no
# watchdog keeps the clock from being skipped, and nothing is written to the disk.
set -eu
cd /etc/systemd

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# It stops at an empty target, so that the rest of a boot can be traced. The kernel would zero the
# tables of the enlarged disk in the background.
put /usr/lib/startup/init '#!/bin/bash' 'mount -o remount,noinit_itable /' \
  'export SYSTEMD_PROC_CMDLINE="systemd.unit=early.target systemd.show_status=0"' \
  'exec -a /sbin/init /lib/systemd/systemd'
chmod 755 /usr/lib/startup/init
put system/early.target '[Unit]' DefaultDependencies=no AllowIsolate=yes
systemctl -q set-default multi-user.target

put system.conf.d/local.conf '[Manager]' DefaultMemoryAccounting=no DefaultCPUAccounting=no
put system/service.d/local.conf '[Service]' WatchdogSec=0 PrivateTmp=no
put journald.conf.d/local.conf '[Journal]' Storage=volatile RuntimeMaxUse=16M Audit=no ReadKMsg=no
put system/user.slice.d/local.conf '[Slice]' TasksMax=2000 # Against fork bombs.
put system/user@.service.d/local.conf '[Service]' Environment=XDG_RUNTIME_DIR=/run/user/%i
systemctl -q add-wants multi-user.target user@1000.service
put /etc/tmpfiles.d/tmp.conf 'd /tmp 1777 root root -' # What a sample left there is evidence.
rm -rf /var/log/journal
usermod -aG adm,systemd-journal user
sed /pam_systemd/d /usr/lib/pam.d/systemd-user >/etc/pam.d/systemd-user

# The usual timers are listed, but their services never run.
for timer in /lib/systemd/system/*.timer; do
  name=$(basename "$timer" .timer)
  put "system/$name.timer.d/local.conf" '[Timer]' Persistent=no
  put "system/$name.service.d/local.conf" '[Unit]' ConditionPathExists=/run/maintenance
done

# These need hardware, write to the disk, or undo what the agent has set up.
for unit in getty.target getty-static.service e2scrub_reap.service kmod-static-nodes.service \
  modprobe@.service sys-kernel-{config,debug}.mount sys-fs-fuse-connections.mount \
  dev-hugepages.mount proc-sys-fs-binfmt_misc.automount \
  systemd-{fsck-root,remount-fs,random-seed,pstore,sysusers,firstboot,journal-flush}.service \
  systemd-{machine-id-commit,update-utmp,update-utmp-runlevel,tmpfiles-setup-dev}.service; do
  ln -sf /dev/null "system/$unit"
done
# Each costs time at every daemon-reload.
mkdir -p system-generators
for generator in /lib/systemd/system-generators/*; do
  case $generator in
    *-sysv-generator | *-rc-local-generator) ;;
    *) ln -s /dev/null "system-generators/${generator##*/}" ;;
  esac
done
