#!/bin/bash
# `unblob.tar`: the packages of unblob.txt, for the guest's Python. None of their code runs here.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"

/usr/bin/python3 -m pip install --quiet --require-hashes --no-deps --only-binary :all: \
  --python-version 3.11 --platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64 \
  --root-user-action ignore --target "$work/site" --requirement "$here/unblob.txt"
tar -C "$work/site" -cf "$out/unblob.tar" .
