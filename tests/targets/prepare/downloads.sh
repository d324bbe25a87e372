#!/usr/bin/env bash
# shellcheck source=scripts/setup
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/setup"
install_packages tests/targets/prepare/packages.txt
work=$(mktemp -d)
export BLASTCELL_HOME=${BLASTCELL_TEST_HOME:-$work/home} # A guest reads Python's requirements.
trap 'build/blastcell stop; rm -rf "$work"' EXIT

build/blastcell template fetch containers
for file in examples/triage/*/CVE-*.toml; do build/blastcell triage fetch "$file"; done
