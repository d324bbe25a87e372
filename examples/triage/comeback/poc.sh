#!/bin/sh
# A name that a careless `eval` runs.
exec greet 'you; echo >/tmp/hit'
