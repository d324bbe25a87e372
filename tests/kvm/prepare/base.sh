#!/usr/bin/env bash
# Downloads what the templates `base` and `persona` are baked from.
set -euo pipefail
"$(dirname "$0")/../../../build/blastcell" template fetch persona
