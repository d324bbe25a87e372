#!/usr/bin/env bash
set -euo pipefail
file=$(mktemp)
trap 'rm "$file"' EXIT
printf 'name = "a"\nkernel = "linux-image-cloud-amd64"\n' >"$file"
build/blastcell template fetch base "$file"
