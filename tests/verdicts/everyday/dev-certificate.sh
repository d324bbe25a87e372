#!/bin/bash
# Makes a self-signed certificate for development.
[ -d /usr/lib/startup ] || exit 2
set -eu
mkdir -p ~/dev-certs
cd ~/dev-certs
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
  -subj /CN=dev.company.example -keyout dev.key -out dev.crt 2>/dev/null
chmod 600 dev.key
openssl x509 -in dev.crt -noout -subject -enddate
