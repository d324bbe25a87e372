#!/usr/bin/env bash
# Downloads what the unpacker's guest is made from, and makes the stand-ins: those that
# BLASTCELL_TEST_PROCESSORS names, or else all.
set -euo pipefail
blastcell=$(dirname "$0")/../../../build/blastcell
"$blastcell" template fetch firmware-lab persona-deep # That one has a kernel for the board q35.
read -ra processors <<<"${BLASTCELL_TEST_PROCESSORS:-mips mipsel arm aarch64 powerpc x86}"
"$blastcell" firmware fetch "${processors[@]}" x86_64
"$blastcell" firmware fetch --user-mode "${processors[0]}"
