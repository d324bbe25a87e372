#!/bin/bash
# `image`, which the benchmark boots: Debian's BusyBox as init, shell and web server.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"

download "$target" "$work/tree" busybox-static
mkdir -p "$work"/root/{bin,sbin,etc/init.d,www}
cd "$work/root"
cp "$work/tree/bin/busybox" bin
ln -s /bin/busybox bin/sh
ln -s /bin/busybox sbin/init
echo '::sysinit:/etc/init.d/rcS' >etc/inittab
echo 'A router.' >www/index.html
cat >etc/init.d/rcS <<'END'
#!/bin/sh
mkdir -p /proc
busybox mount -t proc proc /proc
ifconfig lo up
ifconfig eth0 192.168.1.1
httpd -h /www
END
chmod +x etc/init.d/rcS
tar --owner=0 --group=0 -czf "$out/image" .
