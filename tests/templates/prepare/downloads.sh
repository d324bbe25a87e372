#!/usr/bin/env bash
set -euo pipefail
file=$(mktemp)
trap 'rm "$file"' EXIT
printf 'name = "a"\nkernel = "linux-image-cloud-amd64"\n' >"$file"
build/blastcell template fetch base "$file"
build/blastcell triage fetch examples/triage/comeback/triage.toml

[[ ! -d build/kernel-package ]] || exit 0
package=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
mkdir -p build/kernel-package.new
(cd build/kernel-package.new && apt-get -qq download "$package")
mv build/kernel-package{.new,}
