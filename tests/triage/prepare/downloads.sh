#!/usr/bin/env bash
set -euo pipefail
build/blastcell template fetch unpack
build/blastcell triage fetch examples/triage/toy/crash.toml
file=$(mktemp)
trap 'rm "$file"' EXIT
for packages in crun git 'patch python3-unidiff' \
  'python3-installer python3-pkg-resources python-is-python3'; do
  printf 'name = "a"\npackages = ["%s"]\n' "${packages// /\", \"}" >"$file"
  build/blastcell template fetch "$file"
done
