#!/bin/sh
set -eu
build/blastcell template fetch firmware-lab
