#!/usr/bin/env bash
# Downloads what the unpacker's guest is made from, and makes every stand-in.
set -euo pipefail
blastcell=$(dirname "$0")/../../../build/blastcell
"$blastcell" template fetch firmware-lab
"$blastcell" firmware fetch mips mipsel arm aarch64 powerpc x86 x86_64
"$blastcell" firmware fetch --user-mode mips
