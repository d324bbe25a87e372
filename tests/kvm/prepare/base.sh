#!/usr/bin/env bash
# Downloads what the base template is baked from.
set -euo pipefail
"$(dirname "$0")/../../../build/blastcell" template fetch base
