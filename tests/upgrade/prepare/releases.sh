#!/usr/bin/env bash
# Builds each earlier release from this repository's history, and downloads what it bakes from.
# shellcheck source=scripts/setup
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/setup"

sed '/^#/d' "$root/tests/upgrade/releases.txt" | while read -r commit; do
  release=$cache/releases/$commit
  if [[ ! -e $release/built ]]; then
    mkdir -p "$release"
    git -C "$root" archive "$commit" | tar -x -C "$release"
    "$release/scripts/run" --version </dev/null
    touch "$release/built"
  fi
  for blastcell in "$release/build/blastcell" "$root/build/blastcell"; do
    "$blastcell" template fetch persona firmware-lab
    "$blastcell" triage fetch "$root/examples/triage/comeback/triage.toml"
  done
done
