#!/usr/bin/env bash
exec bash tests/cluster/prepare/seaweedfs.sh
