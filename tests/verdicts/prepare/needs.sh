#!/usr/bin/env bash
# Downloads the dependencies that a detonation would, for each package that inputs.sh has got.
set -euo pipefail
work=$(mktemp -d)
export BLASTCELL_HOME=${BLASTCELL_TEST_HOME:-$work/home}
trap 'build/blastcell stop; rm -rf "$work"' EXIT

build/blastcell run --template persona --network none -- cat /var/lib/dpkg/status >"$work/status"
for package in build/verdicts/*.deb; do
  names=$(DPKG_ADMINDIR=$work python3 guest/drivers/depends.py "$package" | sed 's/.*/"&",/')
  [[ -n $names ]] || continue
  printf 'name = "a"\npackages = [%s]\n' "$names" >"$work/a.toml"
  # Debian itself cannot provide some, and the suite has to see what comes of that.
  build/blastcell template fetch "$work/a.toml" || (($? == 2))
done
