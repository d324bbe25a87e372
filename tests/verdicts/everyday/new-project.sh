#!/bin/bash
# Lays out a small project and tries its start script.
[ -d /usr/lib/startup ] || exit 2
set -eu
dir=~/projects/sample-tool
mkdir -p "$dir"/{src,tests,docs}
echo 'print("hello")' >"$dir/src/main.py"
printf '#!/bin/sh\nexec python3 %s/src/main.py\n' "$dir" >"$dir/run.sh"
chmod +x "$dir/run.sh"
echo '# Sample tool' >"$dir/README.md"
"$dir/run.sh"
