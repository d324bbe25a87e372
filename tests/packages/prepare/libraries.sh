#!/usr/bin/env bash
# Builds the C libraries for one processor.
exec "$(dirname "$0")/../../../build/blastcell" firmware fetch --c-libraries x86
