#!/bin/bash
# Fetches public exchange rates into a cache.
[ -d /usr/lib/startup ] || exit 2
set -eu
mkdir -p ~/.cache/rates
curl -fsS -m 10 -o ~/.cache/rates/latest.json 'https://rates.bank.example/api/latest?base=EUR'
jq -r '"feed status: \(.status)"' ~/.cache/rates/latest.json
