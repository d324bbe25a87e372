#!/usr/bin/env bash
# Unpacks Debian's nginx. Installing it would also start a web server on this host.
set -euo pipefail
folder=$(dirname "$0")/../../../build/nginx

[[ ! -x $folder/usr/sbin/nginx ]] || exit 0
mkdir -p "$folder"
cd "$folder"
apt-get -qq download nginx
dpkg-deb --extract nginx_*.deb .
