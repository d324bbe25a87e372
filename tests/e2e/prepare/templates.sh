#!/usr/bin/env bash
set -euo pipefail
build/blastcell template fetch base examples/template/hello.toml
