#!/usr/bin/env bash
# Downloads SARIF's JSON schema, from a package of Microsoft's SARIF SDK.
set -euo pipefail
schema=$(cd "$(dirname "$0")/../../../build" && pwd)/sarif.schema.json
[[ ! -s $schema ]] || exit 0
archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
curl -fsSL -o "$archive" https://registry.npmjs.org/@microsoft/jest-sarif/-/jest-sarif-1.0.0-beta.0.tgz
sha256sum --check --quiet <<<"748e2c3d1a842e7bb258416685c7ea3a0da40005b72267b2052c2856d48ad102  $archive"
tar -xzOf "$archive" package/lib/schemas/sarif-2.1.0-rtm.5.json >"$schema"
