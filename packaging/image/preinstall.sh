#!/usr/bin/env bash
# preinstall.sh BLASTCELL TEMPLATE PARTS
# Installs a built-in template's packages in a guest, and adds what that changed to their folder in
# PARTS, a copy of the cache's. Under emulation, unpacking that takes a fraction of dpkg's time.
set -euo pipefail
export LC_ALL=C
blastcell=$1 template=$2 parts=$3
work=$(mktemp -d "$parts/../lab.XXXXXX")
export BLASTCELL_HOME=$work/state
unset BLASTCELL_API
trap '"$blastcell" stop; rm -rf "$work"' EXIT
cd "$work"

# in_guest TEMPLATE COMMAND...
in_guest() { "$blastcell" run --template "$1" --timeout 1800 -- "${@:2}"; }

# list TEMPLATE: writes each path with the time of its last change, and each path alone.
list() {
  in_guest "$1" find / -xdev -mindepth 1 -printf '%C@ %p\0' </dev/null | sort -z >"$1.times"
  cut -z -d ' ' -f 2- "$1.times" | sort -z >"$1.paths"
}

/usr/bin/python3 -c 'import sys, tomllib
print("name = \"installed\"\npackages =", tomllib.load(sys.stdin.buffer)["packages"])' \
  <"$(dirname "$blastcell")/libexec/templates/$template.toml" >installed.toml
"$blastcell" template build installed.toml
list base
list installed
comm -z -13 base.times installed.times | cut -z -d ' ' -f 2- | sort -z >changed

part=$("$blastcell" template fetch --json installed.toml | jq -r '.folders[] | select(test("/packages-"))')
outcome=$parts/${part##*/}/outcome
mkdir "$outcome"
comm -z -23 base.paths installed.paths >"$outcome/deleted"
comm -z -12 base.paths changed |
  in_guest base find -files0-from - -maxdepth 0 -type f -exec sha256sum {} + >"$outcome/replaced"
in_guest installed tar --numeric-owner --xattrs --no-recursion --null -c -T - <changed |
  zstd -q --no-check -o "$outcome/files.tar.zst"
