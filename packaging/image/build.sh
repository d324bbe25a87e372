#!/usr/bin/env bash
# build.sh BLASTCELL DEB OUT: writes the image of the package DEB to the folder OUT, with its seccomp
# filter, AppArmor profile and compose file. BLASTCELL is the same program, as it was built.
set -euo pipefail
blastcell=$1 deb=$2 out=$3
here=$(dirname "$(readlink -f "$0")")
root=$here/../..
# shellcheck source=/dev/null
. /etc/os-release
if [[ $ID != debian ]]; then
  echo "The image has the system that the package was built on, which must be Debian." >&2
  exit 2
fi
work=$(mktemp -d "$out/image.XXXXXX")
trap 'rm -rf "$work"' EXIT
image=$work/oci:blastcell

add_system() {
  local mode=auto public="deb http://deb.debian.org/debian $VERSION_CODENAME main" packages
  ((EUID != 0)) || mode=unshare
  packages=$("$root/scripts/packages/names" "$here/packages.txt" | paste -sd,)
  "$root/src/engine/templates/tools/debian-sources" "$work"
  # Any account may be the container's. Nothing of this host stays: not its name, mirror or proxy.
  # shellcheck disable=SC2016  # The hooks' argument is mmdebstrap's to fill in.
  sed "s/bookworm/$VERSION_CODENAME/" "$work/sources.list" |
    mmdebstrap --quiet --mode=$mode --variant=minbase --aptopt="$(cat "$work/apt.conf")" \
      --include="$packages,$(dpkg-deb --field "$deb" Recommends)" \
      --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
      --customize-hook="upload '$deb' /blastcell.deb" \
      --customize-hook='chroot "$1" sh -ec "
        useradd --uid 1000 --user-group --home-dir /var/lib/blastcell blastcell
        apt-get -qq -y --no-install-recommends install /blastcell.deb
        install -d -m 1777 /var/lib/blastcell /work"' \
      --customize-hook='cd "$1"; rm -f blastcell.deb etc/apt/apt.conf.d/99mmdebstrap var/log/apt/*
        : >etc/resolv.conf; : >etc/hostname' \
      --customize-hook="echo '$public' >\"\$1/etc/apt/sources.list\"" \
      "$VERSION_CODENAME" "$work/layer.tar" -
  umoci raw add-layer --image "$image" "$work/layer.tar"
}

# What `detonate` bakes its templates from.
add_downloads() {
  local cache=$work/tree/var/cache/blastcell parts
  mapfile -t parts < <("$blastcell" template fetch --json persona unpack | jq -r '.folders[]')
  mkdir -p "$cache/parts"
  cp -r --sparse=always "${parts[@]}" "$cache/parts"
  "$here/preinstall.sh" "$blastcell" persona "$cache/parts"
  chmod -R a+rwX "$cache"
  tar -C "$work/tree" --owner=1000 --group=1000 --numeric-owner -cf "$work/layer.tar" var/cache/blastcell
  umoci raw add-layer --image "$image" "$work/layer.tar"
}

# An OCI layout, and the index by which Docker's older loader finds the same layers.
write_archive() {
  local name=$1 manifest
  manifest=$(jq -r '.manifests[0].digest | "blobs/" + sub(":"; "/")' "$work/oci/index.json")
  jq --arg name "$name" 'def file: "blobs/" + (.digest | sub(":"; "/"));
    [{Config: (.config | file), RepoTags: [$name], Layers: [.layers[] | file]}]' \
    "$work/oci/$manifest" >"$work/oci/manifest.json"
  jq --arg name "$name" '.manifests[0].annotations =
    {"org.opencontainers.image.ref.name": $name, "io.containerd.image.name": $name}' \
    "$work/oci/index.json" >"$work/index.json"
  mv "$work/index.json" "$work/oci"
  tar -C "$work/oci" --owner=0 --group=0 --mode=a+rX -cf "$2" blobs index.json manifest.json oci-layout
}

# Podman's filter already lets a process make namespaces and mount in them. Docker's does not.
write_filter() {
  jq '["sethostname", "setns"] as $more | .syscalls |=
    (map(.names -= $more | select(.names != [])) + [{names: $more, action: "SCMP_ACT_ALLOW"}])' \
    /usr/share/containers/seccomp.json >"$1"
}

version=$(dpkg-deb --field "$deb" Version)
umoci init --layout "$work/oci"
umoci new --image "$image"
add_system
add_downloads
umoci config --image "$image" --config.user 1000:1000 --config.workingdir /work \
  --config.entrypoint tini --config.entrypoint -- --config.entrypoint blastcell \
  --config.cmd --help --config.exposedports 8470/tcp \
  --config.env PATH=/usr/sbin:/usr/bin --config.env LANG=C.UTF-8 --config.env HOME=/tmp \
  --config.env BLASTCELL_HOME=/var/lib/blastcell/state \
  --config.env BLASTCELL_CACHE=/var/cache/blastcell \
  --config.label org.opencontainers.image.title=blastcell \
  --config.label "org.opencontainers.image.version=$version"
umoci gc --layout "$work/oci"
write_archive localhost/blastcell:latest "$out/blastcell_${version}_amd64.oci.tar"
write_filter "$out/seccomp.json"
cp "$here/compose.yaml" "$out"
cp "$root/packaging/apparmor/profile" "$out/apparmor.profile"
