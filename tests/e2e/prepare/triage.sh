#!/usr/bin/env bash
set -euo pipefail
build/blastcell triage fetch examples/triage/comeback/triage.toml
