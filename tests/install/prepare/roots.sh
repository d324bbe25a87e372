#!/usr/bin/env bash
# Builds the packages, and makes minimal roots of Debian 12 and 13. The tests have no network, so
# all that they will install is downloaded into each root's apt cache.
# shellcheck source=scripts/setup
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/setup"
((EUID == 0)) || exit 0 # The tests are skipped.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$root/src/engine/templates/tools/debian-sources" "$work"

# apt_in CODENAME ARGUMENT...
apt_in() {
  chroot "$cache/roots/$1" apt-get -qq -y --no-install-recommends --download-only "${@:2}"
}

# download CODENAME LIST...
download() {
  local names
  mapfile -t names < <(DEBIAN_CODENAME=$1 "$root/scripts/packages/names" "${@:2}")
  apt_in "$1" install "${names[@]}"
}

for codename in bookworm trixie; do
  tree=$cache/roots/$codename
  if [[ ! -d $tree ]]; then
    mkdir -p "$cache/roots"
    rm -rf "$tree.new"
    sed "s/bookworm/$codename/" "$work/sources.list" |
      unshare --mount mmdebstrap --quiet --mode=root --variant=minbase \
        --aptopt="$(cat "$work/apt.conf")" "$codename" "$tree.new" -
    mv "$tree.new" "$tree"
  fi
  apt_in "$codename" update
  download "$codename" "${running_lists[@]}"
  download "$codename" "$root/tests/install/prepare/tools.txt"
done

for step in detonate triage firmware; do bash "$root/tests/e2e/prepare/$step.sh"; done
bash "$root/tests/cluster/prepare/seaweedfs.sh"
deb=$("$root/scripts/package" --image | grep '\.deb$')
apt_in bookworm satisfy "$(dpkg-deb --field "$deb" Depends)" "$(dpkg-deb --field "$deb" Recommends)"
