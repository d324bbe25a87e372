#!/usr/bin/env bash
exec bash tests/api/prepare/nginx.sh
