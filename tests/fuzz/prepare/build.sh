#!/usr/bin/env bash
# Builds the fuzzers with Clang, in a build folder of their own.
set -euo pipefail
cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-16 \
  -DCMAKE_CXX_FLAGS="-O1 -fsanitize=fuzzer-no-link" -DBLASTCELL_FUZZ=ON \
  -DBLASTCELL_SANITIZE=address,undefined >/dev/null
ninja -C build/fuzz -j "$(nproc)" fuzzers
