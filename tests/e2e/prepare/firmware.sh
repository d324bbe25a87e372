#!/bin/sh
set -eu
build/blastcell template fetch firmware-lab
build/blastcell firmware fetch arm unblob
