#!/usr/bin/env bash
# Fetches the base template's parts, schemathesis, and PandaStack's clients as they are published.
set -euo pipefail
build=$(dirname "$0")/../../../build
tools=$build/api-tools

"$build/blastcell" template fetch base
[[ -x $tools/venv/bin/pip ]] || /usr/bin/python3 -m venv "$tools/venv"
"$tools/venv/bin/pip" install --quiet pandastack==0.10.0 schemathesis==4.32.5 wheel==0.45.1
# Without npm, the test of that client is skipped.
if command -v npm >/dev/null; then
  npm install --silent --ignore-scripts --prefix "$tools" @pandastack/sdk@0.9.0
fi
