#!/busybox sh
# shellcheck shell=sh
# The emulated host's first process. Its disks are the base template's root, the tests, and room
# for state. It has no network device.
set -e
/busybox mkdir -p /dev /root
/busybox mount -t devtmpfs dev /dev
/busybox insmod /virtio_blk.ko
until [ -e /dev/vdc ]; do /busybox sleep 0.1; done
/busybox mount -t ext4 /dev/vda /root
/busybox mount -t ext4 -o ro /dev/vdb /root/mnt
/busybox mount -t ext4 /dev/vdc /root/tmp
/busybox mount --move /dev /root/dev
# shellcheck disable=SC2016  # The inner shell expands it.
exec /busybox switch_root /root /bin/sh -ec '
  export PATH=/usr/sbin:/usr/bin
  mount -t proc proc /proc
  mount -t sysfs sys /sys
  mount -t cgroup2 cgroup /sys/fs/cgroup
  ln -s /proc/self/fd /dev/fd
  modprobe -a kvm-amd tun overlay nf_tables nft_tproxy
  mount -t overlay -o lowerdir=/usr:/mnt/usr usr /usr
  ip link set lo up
  chmod 666 /dev/kvm /dev/net/tun /dev/fuse /dev/ttyS1
  chmod 1777 /tmp
  # What systemd does for a unit with Delegate=yes.
  mkdir -p /sys/fs/cgroup/user/tests /sys/fs/cgroup/user/server
  for group in /sys/fs/cgroup /sys/fs/cgroup/user; do
    echo +cpu +memory +pids >$group/cgroup.subtree_control
  done
  chown -R user /sys/fs/cgroup/user
  echo $$ >/sys/fs/cgroup/user/tests/cgroup.procs
  cat /dev/ttyS2 >/dev/null & # A closed port would not interrupt; see run_awake.
  cd /mnt/repo
  export HOME=/tmp BLASTCELL_CACHE=/mnt/cache PYTHONPATH=/mnt/python PYTHONPYCACHEPREFIX=/tmp/pyc
  read -r user </mnt/user || true
  setpriv --reuid "$user" --regid "$user" --init-groups sh /mnt/script || true
  echo b >/proc/sysrq-trigger'
