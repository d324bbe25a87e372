#!/usr/bin/env bash
# Gets a stand-in for every architecture. The first run compiles a kernel.
# shellcheck source=scripts/setup
source "$(dirname "$0")/../../../scripts/setup"
install_packages "$root/tests/firmware/prepare/packages.txt"
"$root/build/blastcell" template fetch firmware-lab
"$root/build/blastcell" firmware fetch mips mipsel arm
