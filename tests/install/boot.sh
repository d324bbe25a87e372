#!/bin/sh
# boot.sh ROOT SCRATCH [FOLDER:NAME...]: run in new mount and PID namespaces, becomes a throwaway
# copy of ROOT, with each FOLDER at /mnt/NAME, and waits there until its input ends. A line of
# input makes it systemd instead.
set -eu
lower=$1
cd "$2"
shift 2
mkdir upper work tree home
mount -t overlay -o "lowerdir=$lower,upperdir=upper,workdir=work,volatile" overlay tree
mount --bind home tree/home
cd tree
for share in "$@"; do
  mount --mkdir --bind "${share%:*}" "mnt/${share##*:}"
done
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys

# As udev sets them up on a stock system, but without KVM.
mount -t tmpfs -o mode=755 dev dev
mkdir dev/net
mkdir -m 1777 dev/shm
for device in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0 net/tun:10:200; do
  echo "$device" | { IFS=: read -r name major minor && mknod -m 666 "dev/$name" c "$major" "$minor"; }
done
mount --mkdir -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
echo "127.0.0.1 localhost $(uname -n)" >etc/hosts

# A mere chroot could make no user namespace.
pivot_root . media
umount --lazy /media
echo ready
# A shell that waits for a child also reaps the orphans, as init would.
head -n 1 | grep -q . || exit 0

# systemd must not tune the host's kernel. A jail may mount /proc only if one is not covered.
mount --mkdir -t proc proc mnt/proc
mount --bind -o ro /proc/sys /proc/sys
exec env -i container=test unshare --cgroup --uts --ipc \
  sh -c 'mount -t cgroup2 cgroup2 /sys/fs/cgroup && exec /lib/systemd/systemd --unit=basic.target'
