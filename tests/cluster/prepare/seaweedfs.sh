#!/usr/bin/env bash
# Installs SeaweedFS, the S3 store of the cluster's tests and benchmark, if micromamba is at hand.
set -euo pipefail
folder=${BLASTCELL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/blastcell}/seaweedfs
if [[ ! -x $folder/bin/weed ]] && ! command -v weed >/dev/null && command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
    'seaweedfs=4.18'
fi
