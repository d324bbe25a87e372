#!/usr/bin/env bash
# Downloads what the templates of detonation are baked from.
set -euo pipefail
for name in base unpack persona-foreign persona-deep postgres; do
  "$(dirname "$0")/../../../build/blastcell" template fetch "$name"
done
