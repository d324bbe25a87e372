#!/usr/bin/env bash
# Installs libfaketime, which no other suite needs.
# shellcheck source=scripts/setup
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/setup"

install_packages "$root/tests/limits/prepare/packages.txt"
