#!/bin/sh
# Clients send their password and queries in the clear, so that the lab can record them from
# outside.
set -eu
[ -d /etc/postgresql/15/main ] || pg_createcluster 15 main
cat >/etc/postgresql/15/main/conf.d/site.conf <<'END'
listen_addresses = '*'
ssl = off
password_encryption = md5
shared_buffers = 32MB
fsync = off
jit = off
autovacuum = off
END
cat >/etc/postgresql/15/main/pg_hba.conf <<'END'
local all all peer
host all all all password
END
pg_ctlcluster 15 main stop 2>/dev/null || true
pg_ctlcluster 15 main start
cd /
runuser -u postgres -- psql -q -v ON_ERROR_STOP=1 </opt/decoy/shop.sql
pg_ctlcluster 15 main stop
rm -r /opt/decoy
