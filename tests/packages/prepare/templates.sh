#!/usr/bin/env bash
# Downloads what the templates with large runtimes are baked from, and one package's dependency.
set -euo pipefail
blastcell=$(dirname "$0")/../../../build/blastcell
for name in unpack persona-{dev,foreign,java,office,php,ruby} "$(dirname "$0")/dependency.toml"; do
  "$blastcell" template fetch "$name"
done
