#!/usr/bin/env bash
# Downloads what the template that unpacks archives is baked from.
set -euo pipefail
"$(dirname "$0")/../../../build/blastcell" template fetch persona unpack
