#!/usr/bin/env bash
# Downloads what the unpacker's guest and the stand-ins are made from.
set -euo pipefail
blastcell=$(dirname "$0")/../../../build/blastcell
"$blastcell" template fetch firmware-lab
"$blastcell" firmware fetch mipsel arm
