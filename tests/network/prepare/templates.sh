#!/usr/bin/env bash
set -euo pipefail
build/blastcell template fetch postgres
build/blastcell template fetch tests/network/clients.toml
