#!/usr/bin/env bash
set -euo pipefail
build/blastcell template fetch persona unpack firmware-lab
