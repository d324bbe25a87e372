#!/bin/bash
# Stages a release, packs it and clears the staging folder.
[ -d /usr/lib/startup ] || exit 2
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/widget-1.2.0" ~/dist
echo 1.2.0 >"$stage/widget-1.2.0/VERSION"
echo 'Widget: see https://widget.example/docs' >"$stage/widget-1.2.0/README"
tar -czf ~/dist/widget-1.2.0.tar.gz -C "$stage" widget-1.2.0
sha256sum ~/dist/widget-1.2.0.tar.gz
