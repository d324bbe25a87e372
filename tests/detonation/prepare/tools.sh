#!/usr/bin/env bash
# Installs the other projects' tools that judge our output, and packs Debian's systemd-detect-virt
# and virt-what for a specimen to carry into a guest.
set -euo pipefail
tools=$(cd "$(dirname "$0")/../../../build" && pwd)/detonation-tools
mkdir -p "$tools"

# Apart, since the validator needs an old jsonschema. Its later wheels lack their schemas.
for wanted in volatility3==2.28.2 stix2-validator==3.1.4; do
  folder=$tools/${wanted%==*}
  [[ $(cat "$folder/installed" 2>/dev/null) != "$wanted" ]] || continue
  /usr/bin/python3 -m venv --clear --without-pip "$folder"
  pip --python "$folder/bin/python" install --quiet --no-compile "$wanted"
  echo "$wanted" >"$folder/installed"
done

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
