# shellcheck shell=bash disable=SC2034  # The scripts that source this use its variables.
# Each make-PART.sh takes TARGET OUT [TOOLS], and fills the folder OUT. TOOLS is what make-tools.sh
# made for that target.
set -euo pipefail
shopt -s extglob
target=$1 out=$2 work=$2/work
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
PATH=${3:+$3/bin:}$PATH:/usr/sbin:/sbin
mkdir -p "$work"
trap 'rm -rf "$work"' EXIT

# download_source PACKAGE: unpacks the upstream source of Debian 12's package, and enters it.
download_source() {
  local apt=$work/$1-apt
  "$here/../../template-tools/private-apt" "$apt" amd64
  sed -i 's/^deb /deb-src /' "$apt/etc/apt/sources.list"
  mkdir "$work/$1"
  cd "$work/$1" || return
  APT_CONFIG=$apt/config apt-get -qq --error-on=any update
  APT_CONFIG=$apt/config apt-get -qq source --download-only "$1"
  tar --strip-components=1 -xf "$1"_*.orig.tar.@(gz|bz2|xz)
}

# quietly COMMAND...: shows the end of its output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || { tail "$work/log" && return 1; }
}

# download ARCHITECTURE FOLDER PACKAGE...
# Unpacks Debian 12's packages in FOLDER, and installs nothing. A kernel's name may be that of the
# package which stands for the current one.
download() (
  "$here/../../template-tools/private-apt" "$work" "$1"
  export APT_CONFIG=$work/config
  apt-get -qq --error-on=any update
  folder=$2
  shift 2
  if [[ $1 == linux-image-* ]]; then
    set -- "$(apt-cache depends "$1" | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')"
  fi
  cd "$work"
  apt-get -q download "$@" | sed -n '/^Fetched/p'
  for package in *.deb; do dpkg-deb -x "$package" "$folder"; done
)
