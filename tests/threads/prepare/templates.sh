#!/usr/bin/env bash
set -euo pipefail
build/blastcell template fetch persona
bash tests/e2e/prepare/triage.sh
