#!/usr/bin/env bash
# Installs Chromium and its driver, which no other suite needs.
# shellcheck source=scripts/setup
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/setup"

install_packages "$root/tests/console/prepare/packages.txt"
"$venv/bin/pip" install --quiet playwright==1.66.1
"$root/build/blastcell" template fetch persona persona-dev unpack firmware-lab
