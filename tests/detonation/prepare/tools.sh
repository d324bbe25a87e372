#!/usr/bin/env bash
# Installs Volatility 3, and packs Debian's systemd-detect-virt and virt-what
# for a specimen to carry into a guest.
set -euo pipefail
tools=$(cd "$(dirname "$0")/../../../build" && pwd)/detonation-tools
mkdir -p "$tools"

# Apart from the tests' packages: beside jsonschema, Volatility validates every symbol table.
wanted=volatility3==2.28.2
folder=$tools/volatility3
if [[ $(cat "$folder/installed" 2>/dev/null) != "$wanted" ]]; then
  /usr/bin/python3 -m venv --clear --without-pip "$folder"
  pip --python "$folder/bin/python" install --quiet --no-compile "$wanted"
  echo "$wanted" >"$folder/installed"
fi

[[ ! -f $tools/detectors.tar.gz ]] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-get -qq download systemd libsystemd-shared virt-what dmidecode
for package in *.deb; do dpkg-deb -x "$package" tree; done
mkdir flat
cp tree/usr/bin/systemd-detect-virt tree/usr/lib/*/systemd/libsystemd-shared-*.so \
  tree/usr/sbin/{virt-what,dmidecode} "$(find tree -name virt-what-cpuid-helper)" flat
tar -C flat -czf "$tools/detectors.tar.gz" .
