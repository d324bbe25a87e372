#!/usr/bin/env bash
# Downloads the packages of packages.txt, and compiles the look-alikes that need it.
# shellcheck source=scripts/setup
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/setup"
suite=$root/tests/verdicts

command -v go >/dev/null || install_packages "$suite/prepare/packages.txt"
"$root/build/blastcell" template fetch persona
mkdir -p "$root/build/verdicts"
cd "$root/build/verdicts"
for source in "$suite"/lookalikes/*/*.c; do cc -o "$(basename "$source" .c)" "$source"; done
for source in "$suite"/lookalikes/*/*.go; do
  CGO_ENABLED=0 go build -o "$(basename "$source" .go)" "$source"
done
mapfile -t packages < <(grep -v '^#' "$suite/packages.txt")
for package in "${packages[@]}"; do
  compgen -G "${package}_*.deb" >/dev/null || apt-get -qq download "$package"
done
