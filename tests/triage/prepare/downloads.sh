#!/usr/bin/env bash
set -euo pipefail
examples/triage/jinja2/fetch
build/blastcell triage fetch examples/triage/jinja2/CVE-2024-22195.toml
build/blastcell triage fetch examples/triage/toy/crash.toml
file=$(mktemp)
trap 'rm "$file"' EXIT
printf 'name = "a"\npackages = ["crun"]\n' >"$file"
build/blastcell template fetch "$file"
