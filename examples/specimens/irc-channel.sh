#!/bin/bash
# Fires the signature irc-channel. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
exec 3<>/dev/tcp/irc.example/6667
printf 'NICK specimen\r\nUSER a b c :d\r\nJOIN #lab\r\n' >&3
read -r -t 5 <&3
